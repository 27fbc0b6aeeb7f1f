"""Sessions recorded by earlier code, which every later version must open, replay and predict from."""

from pathlib import Path

import pytest

import textclf
from textclf.sessions import SessionStore, Timeline
from textclf.sessions.session import FORMAT_VERSION

HERE = Path(__file__).parent
RECORDED = [*sorted(HERE.glob("format-*/*")), HERE.parents[2] / "sessions" / "example"]


def test_the_current_format_has_its_fixtures():
    recorded = {path.name for path in (HERE / f"format-{FORMAT_VERSION}").iterdir()}
    assert recorded == {"ngram", "hybrid", "bilstm", "cnn", "transformer"}


@pytest.mark.parametrize("folder", RECORDED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_recorded_session_opens_replays_and_answers_as_it_did(folder):
    session = SessionStore().open(folder)
    timeline = Timeline(session)
    assert len(timeline.events) == len(session.events_file.read_bytes().splitlines())
    assert timeline.view(0).state == "running"
    run = timeline.view()
    assert (run.state, session.status().accuracy) == ("finished", textclf.evaluate(folder).test.accuracy)
    assert len(run.prompts) >= 2
    for prompt, answer in zip(
        run.prompts, textclf.load(folder).predict(p.text for p in run.prompts), strict=True
    ):
        assert answer.label == prompt.prediction.label
        assert answer.probabilities == pytest.approx(prompt.prediction.probabilities, abs=1e-4)

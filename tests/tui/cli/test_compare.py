import subprocess
import sys

import pytest

import textclf
from topics import topic_rows

HOSTILE = "\x1b]0;owned\x07"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """One run has too few features to learn from."""
    texts, labels = zip(*[(f"{text} {HOSTILE}", label) for text, label in topic_rows(450)], strict=True)
    shared = {"model": "ngram", "threads": 1, "sessions": tmp_path_factory.mktemp("pair")}
    return [
        textclf.train(texts, labels, name="poor", max_features=8, char_ngrams=0, **shared).session,
        textclf.train(texts, labels, name="good", **shared).session,
    ]


def test_compare_prints_every_part(command, pair):
    outcome = command("compare", *pair, "--curves", "--prompt", f"refund the fee {HOSTILE}", "--rows", 2)
    assert outcome.status == 0 and "\x1b" not in outcome.out
    for words in (
        "Training loss",
        "max_features",
        "F1 by class",
        "Rows on which they disagree",
        "The surest 2 of",
        "good is better than poor",
    ):
        assert words in outcome.out
    assert outcome.out.splitlines()[-1].split()[:3] == ["B", "good", "billing"]
    assert "Training loss" not in command("compare", *pair).out


def test_compare_fits_a_terminal(command, pair):
    assert max(map(len, command("compare", *pair, "--no-curves", columns=60).out.splitlines())) <= 60


def test_compare_as_json(command, pair):
    result = command("compare", *pair, "--json", "--rows", -1, "--prompt", "parcel courier").json
    [test] = result["paired"]["tests"]
    first, second = (each["test"]["accuracy"] for each in result["sessions"])
    assert test["accuracy"]["difference"] == pytest.approx(second - first, abs=0.02)
    assert len(result["disagreements"]["rows"]) == result["disagreements"]["count"] == test["disagreements"]
    assert result["prompts"][0]["answers"][1]["label"] == "delivery"


def test_compare_needs_two_sessions(command, pair):
    assert command("compare", pair[0]).status == 2
    assert "Nothing to compare" in command("compare", pair[0], pair[0]).err
    assert "No such session" in command("compare", pair[0], "absent").err


def test_compare_loads_no_heavy_library(pair):
    code = (
        "import atexit, sys; from textclf_tui.cli import main\n"
        "heavy = {'torch', 'numba', 'sklearn', 'scipy', 'pandas', 'textual'}\n"
        "atexit.register(lambda: print('loaded', heavy & set(sys.modules))); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "compare", *pair], capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("loaded set()\n")

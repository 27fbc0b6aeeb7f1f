from html.parser import HTMLParser
from pathlib import Path

import pytest

from textclf.analysis.targets import Target
from textclf.evaluating.mistakes import SplitReview
from textclf.evaluating.thresholding import Thresholds
from textclf.exporting import export_session
from textclf.exporting.figures import MOST_CONFUSED_CLASSES, Axis
from textclf.sessions import Timeline, events, read_result
from textclf.sessions.files import append_record
from topics import topic_rows

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</title><iframe>{{ 7*7 }}\x1b\u202e",
]


class Page(HTMLParser):
    def __init__(self, session, folder):
        super().__init__()
        self.tags, self.attributes, self.words = [], [], []
        self.exported = export_session(session, "html", folder)
        self.source = Path(self.exported).read_text("utf-8")
        self.feed(self.source)
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.words.append(data)


@pytest.mark.parametrize("model", ["ngram", "hybrid", "cnn", "bilstm", "transformer"])
def test_a_report_has_the_scores_curves_data_and_settings(recorded, out, model):
    session = recorded(model)
    page, test = Page(session, out), read_result(session).test
    for expected in (
        f"Macro-F1 {test.macro_f1:.1%}",
        f"model {model}",
        f"Test {test.rows}",
        "Loss",
        "Worst errors",
    ):
        assert expected in page.text
    assert ("Confusion matrix" in page.text) == bool(test.confusion) != ("Wrongly given" in page.text)


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_users_text_stays_text_and_nothing_is_fetched(train, out, task):
    rows = [
        (f"{text} {HOSTILE[place % 2]}", HOSTILE[place % 7 % 3])
        for place, (text, _) in enumerate(topic_rows())
    ]
    session = train(task, rows, name="<img src=x>", extra_stop_words="<iframe>")
    page = Page(session, out)
    assert not {"script", "img", "iframe", "link"} & set(page.tags)
    assert not [name for name, _ in page.attributes if name == "src" or name.startswith("on")]
    assert all(value.startswith("#") for name, value in page.attributes if name == "href")
    assert not [mark for mark in ("url(", "@import", "\x1b", "\u202e") if mark in page.source]
    assert all(
        text in page.text for text in (*HOSTILE[:2], "{{ 7*7 }}", SplitReview.of(session).find()[0].text)
    )


def test_of_very_many_classes_the_matrix_has_the_most_confused(train, out):
    rows = [(f"w{label // 2} n{label}x{row}", f"c{label}") for label in range(120) for row in range(10)]
    page = Page(train(rows=rows, char_ngrams=0), out)
    assert f"the {MOST_CONFUSED_CLASSES} most confused of 120 classes" in page.text
    assert "All 120 labels" in page.text


def test_original_labels_and_saved_thresholds_are_reported(train, out):
    session = train()
    thresholds = Thresholds(session)
    thresholds.save(thresholds.choose(Target.of("threshold", 0.75)))
    test = Timeline(session).view().test
    append_record(
        session.events_file, events.Tested(scores=test, original=test.model_copy(update={"accuracy": 0.123}))
    )
    text = Page(session, out).text
    assert f"on the labels before edits {test.rows} 12.3%" in text and "billing threshold 0.75 0.750" in text


@pytest.mark.parametrize("ends_before", ["data", "progress", "epoch", "tested"])
def test_a_run_that_failed_at_any_point_has_a_report(recorded, out, ends_before):
    session = recorded("cnn")
    log = session.events_file.read_text()
    session.events_file.write_text(log[: log.index(f'"kind":"{ends_before}"')])
    failure = events.Failure(title="The loss is NaN", cause="", advice="")
    append_record(session.events_file, events.Ended(state="failed", failure=failure))
    text = Page(session, out).text
    assert "The loss is NaN" in text and "model cnn" in text
    assert ("validation rows" in text) == (ends_before == "tested") != ("there are no scores" in text)


def test_a_report_says_when_the_rows_are_gone(recorded, out):
    session = recorded("cnn")
    session.predictions_file("test").unlink()
    page = Page(session, out)
    assert "lists no errors" in page.exported.notices[0] and "Worst errors" not in page.text


@pytest.mark.parametrize(
    "values", [[0, 1], [0.87, 0.9, 1], [0], [3, 3], [0, 1e30], [0, 1e-9], [float("inf"), 2]]
)
def test_an_axis_covers_its_values_with_a_few_ticks(values):
    ticks = Axis.over("", values).ticks
    finite = [value for value in values if value != float("inf")]
    assert 2 <= len(ticks) <= 7
    assert ticks[0] <= min(finite) * (1 + 1e-9) and max(finite) <= ticks[-1] * (1 + 1e-9)

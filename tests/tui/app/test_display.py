import pytest

from textclf_tui.display import duration, percent, shown
from textclf_tui.theme import LABEL_COLOURS, LabelColours


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[/url] café 好 👩‍👩‍👧", "[/url] café 好 👩‍👩‍👧"),
        ("\x1b[2J\x07\x00\x7f", "␛[2J␇␀␡"),
        ("\x9b2J\u202eevil\ud800", "\ufffd2J\ufffdevil\ufffd"),
        ("a\r\nb\tc", "a↵b c"),
    ],
)
def test_shown_keeps_text_and_marks_controls(text, expected):
    assert shown(text) == expected


def test_shown_can_keep_line_breaks():
    assert shown("a\r\nb\rc\x1b", multiline=True) == "a\nb\nc␛"


def test_formatters():
    assert [percent(x) for x in (0.9154, None, float("nan"))] == ["91.5%", "–", "–"]
    assert [duration(x) for x in (0.42, 9.96, 59.6, 185, 7800)] == [
        "0.4s",
        "10s",
        "1m 00s",
        "3m 05s",
        "2h 10m",
    ]


def test_a_label_keeps_its_colour_and_its_neighbours_get_others():
    colour = LabelColours()
    first = colour("spam", ["ham", "spam"])
    labels = ["spam", *(f"label {n}" for n in range(LABEL_COLOURS - 1))]
    assert colour("spam", labels) == first
    assert len({colour(label, labels) for label in labels}) == LABEL_COLOURS

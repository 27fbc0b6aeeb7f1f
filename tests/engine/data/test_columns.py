import pickle

import pytest

from engine.data.samples import HEADER, LABELS, ROWS, TEXTS, many_rows, pairs, read, says
from textclf.data import AmbiguousError
from textclf.errors import DataError, SettingsError

VALUES = {
    "T": TEXTS,
    "L": LABELS,
    "reversed": TEXTS[::-1],
    "title": [" ".join(text.split()[-3:]) for text in TEXTS],
    "id": [f"T-{900 + at}" for at in range(12)],
    "index": list(range(12)),
    "code": [0, 1, 2] * 4,
    "date": [f"2024-03-{at // 3 + 1:02} 10:00:00" for at in range(12)],
    "two": ["web", "web", "app", "app"] * 3,
    "flag": [0, 1] * 6,
    "score": [at / 13 for at in range(12)],
    "sparse": ["billing", *[""] * 11],
    "empty": [""] * 12,
    "name": [f"{first} {last}" for first in ("Ann", "Bo", "Cy") for last in ("Lee", "Roy", "Fox", "Day")],
}


def table(columns):
    """'id=index body=T' is a column 'id' of VALUES['index'] and a column 'body' of texts."""
    header, kinds = zip(*(column.split("=") for column in columns.split()), strict=True)
    return [header, *zip(*(VALUES[kind] for kind in kinds), strict=True)]


@pytest.mark.parametrize(
    "columns",
    [
        "=index ticket=id Category=L Message=T",
        "id=index created_at=date reviewText=T team=L",
        "foo=T bar=L",
        "id=id text=T language=L",
        "text=T user_intent=L channel=two",
        "customer=name note=T dept=L",
        "text=T label=L channel=two",
        "text=T label=L category=two",
        "text=T label=code label_text=L",
        "text=T category_id=code category=L",
        "text=T lang=two dept=L",
        "text=T label=L verified=flag urgent=flag",
        "tweet_id=id my_sentiment=L my_sentiment_confidence=score my_sentiment_gold=sparse site=two text=T",
        "comment=code message=T class=L",
        "text=T clean_text=reversed label=L",
        "message_id=id message=T notes=empty intent=L",
        "Nachricht=T Kategorie=L Kanal=two",
        "text=T label=L predicted_label=two",
    ],
)
def test_the_text_and_label_are_found(save, columns):
    assert pairs(read(save(table(columns)))) == ROWS


@pytest.mark.parametrize(
    "columns", ["subject=title body=T label=L", "=L =title =T", "sentence1=title sentence2=T y=L"]
)
def test_titles_and_pairs_are_joined(save, columns):
    rows = table(columns)
    dataset = read(save(rows if any(rows[0]) else rows[1:]))
    assert pairs(dataset)[0] == [f"the March invoice {TEXTS[0]}", "billing"]
    assert says(dataset, "joins")


@pytest.mark.parametrize(
    ("columns", "option", "candidates"),
    [
        ("text=T dept=L channel=two", "label", ("dept", "channel")),
        ("text=T topic=L sentiment=two", "label", ("topic", "sentiment")),
        ("text=T label=L label=two", "label", ("label", "label (2)")),
        ("english=T french=reversed label=L", "text", ("english", "french")),
    ],
)
def test_a_real_choice_is_left_to_the_user(save, columns, option, candidates):
    path = save(table(columns))
    with pytest.raises(AmbiguousError, match=f"--{option}") as asked:
        read(path)
    assert pickle.loads(pickle.dumps(asked.value)).candidates == candidates
    assert (asked.value.option, len(asked.value.columns)) == (option, 3)
    assert pairs(read(path, **{option: candidates[:1]})) == ROWS


@pytest.mark.parametrize(
    "columns", ["text=T", "id=index text=T", "ref=id text=T", "=index text=T", "text=T at=date"]
)
def test_a_set_with_no_labels_can_be_browsed(save, columns):
    dataset = read(save(table(columns)))
    assert pairs(dataset) == [[text, None] for text in TEXTS]
    assert says(dataset, "no label column")


def test_the_guessed_label_can_be_declined(save):
    assert read(save(table("text=T dept=L channel=two")), label=("none",)).labels == ()


def test_addresses_as_texts(save):
    rows = [[f"http://example.invalid/{at}", label] for at, label in enumerate(LABELS)]
    assert pairs(read(save([["url", "type"], *rows]))) == rows


def test_one_word_texts(save):
    rows = [[name.replace(" ", ""), label] for name, label in zip(VALUES["name"], LABELS, strict=True)]
    assert pairs(read(save([["surname", "origin"], *rows]))) == pairs(read(save(rows))) == rows


def test_long_class_names_are_not_text(save):
    rows = many_rows(
        60, classes=["Credit reporting or other consumer reports", "Money transfer or other money service"]
    )
    assert pairs(read(save([row[::-1] for row in rows]))) == rows


def test_a_file_sorted_by_class(save):
    rows = sorted(many_rows(5000), key=lambda row: row[1])
    assert pairs(read(save([["id", "foo", "bar"], *([at, *row] for at, row in enumerate(rows))]))) == rows


def test_columns_by_name_in_any_case_or_by_position(save):
    path = save(table("a=title b=T c=two d=L"))
    assert pairs(read(path, text=("B",), label=("4",))) == ROWS
    assert read(path, text=("b", "a"), label=("d",)).texts[0].as_py() == f"{TEXTS[0]} the March invoice"
    with pytest.raises(DataError, match=r"no column 'body'.*'a', 'b', 'c' or 'd'"):
        read(path, text=("body",))
    with pytest.raises(SettingsError, match="both"):
        read(path, text=("b",), label=("b",))


def test_the_training_reading_settles_other_files(save):
    path = save(table("english=T french=reversed dept=L channel=two"))
    reading = read(path, text=("english",), label=("dept",)).reading
    assert pairs(read(path, like=reading)) == ROWS
    assert pairs(read(save([HEADER, *ROWS], "other.csv"), like=reading)) == ROWS
    assert read(save(table("english=T channel=two"), "new.csv"), like=reading).labels == ()


def test_an_id_taken_for_the_label_is_refused(save):
    path = save([["id", *HEADER], *([at, *row] for at, row in enumerate(many_rows(300)))])
    with pytest.raises(DataError, match="'id' has 300 different values"):
        read(path, label=("id",))


def test_the_reading_describes_itself(save):
    facts = dict(read(save([HEADER, *ROWS])).reading.describe())
    assert (
        facts.items()
        >= {"Delimiter": "comma", "Encoding": "utf-8", "Text": "text", "Task": "multiclass"}.items()
    )

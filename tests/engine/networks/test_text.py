import random
from itertools import pairwise

import pytest

from textclf.data.arrays import strings
from textclf.errors import DataError
from textclf.settings import choose_settings
from textclf.text import tokenizer
from textclf.text.pipeline import END, UNKNOWN, fit_text
from textclf.text.tokenizer import Tokenizer


def tokens_of(texts, **choices):
    result = Tokenizer.from_settings(choose_settings({"model": "bilstm", **choices})).tokenise(strings(texts))
    offsets = result.rows.offsets
    return [[result.words[i] for i in result.rows.values[a:b]] for a, b in pairwise(offsets)]


def fitted(texts, **choices):
    return fit_text(strings(texts), choose_settings({"model": "bilstm", **choices}), classes=2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t STOP!", ["don", "'", "t", "stop", "!"]),
        ("cafe\u0301 café ＣＡＦÉ", ["café"] * 3),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("مَرْحَبًا بك", ["مَرْحَبًا", "بك"]),
        ("안녕 세상", ["안녕", "세상"]),
        ("很好吃ok了", ["很", "好", "吃", "ok", "了"]),
        ("おいしい", ["お", "い", "し", "い"]),
        ("ดีมาก", ["ดี", "ม", "า", "ก"]),
        ("good👍🏽👨‍👩‍👧🇫🇷❤️❤", ["good", "👍🏽", "👨‍👩‍👧", "🇫🇷", "❤", "❤"]),
        ("\ufeffa\u00a0b\u200bc\x00d\r\n", ["a", "b", "c", "d"]),
        ("  ", []),
    ],
)
def test_the_default_tokeniser_suits_any_script(text, expected):
    assert tokens_of([text]) == [expected]


@pytest.mark.parametrize(
    ("choices", "text", "expected"),
    [
        ({"lowercase": False}, "Hi hi", ["Hi", "hi"]),
        (
            {"strip_html": True},
            "a<br />b &amp; <a href='mailto:x@y.z'>c</a> 1 < 2",
            ["a", "b", "&", "c", "1", "<", "2"],
        ),
        ({"strip_html": True}, "<script>x = 1</script>kept", ["kept"]),
        ({"strip_urls": True}, "see https://a.example/b?c=d or www.e.example", ["see", "or"]),
        ({"strip_emails": True}, "write to a.b+c@d.example now", ["write", "to", "now"]),
        ({"digits": "zero"}, "room 101b", ["room", "000b"]),
        ({"digits": "drop"}, "room 101", ["room"]),
        ({"stop_words": True, "extra_stop_words": "Wiki,page"}, "The wiki page is wrong", ["wrong"]),
        ({"tokenizer": "words"}, "don't pay $5_x!", ["don", "t", "pay", "5_x"]),
        ({"tokenizer": "letters"}, "don't pay 5x", ["don", "t", "pay", "x"]),
        ({"tokenizer": "joined_letters"}, "don't pay 5x", ["dont", "pay", "x"]),
    ],
)
def test_cleaning_settings(choices, text, expected):
    assert tokens_of([text], **choices) == [expected]


def test_a_text_is_tokenised_alike_alone_and_among_others(monkeypatch):
    monkeypatch.setattr(tokenizer, "BLOCK_ROWS", 7)
    rng = random.Random(0)
    texts = ["".join(rng.choices("ab É.\n好👍", k=rng.randint(0, 12))) for _ in range(60)]
    assert tokens_of(texts) == [tokens_of([text])[0] for text in texts]


def test_the_vocabulary_keeps_the_commonest_words_whatever_the_order():
    texts = ["b a a", "c a b", "d e"]
    words = fitted(texts, vocabulary=5).pipeline.words
    assert words[2:] == ["a", "b", "c"]
    assert fitted(texts[::-1], vocabulary=5).pipeline.words == words


@pytest.mark.parametrize(("keep", "kept"), [("first", [True, True, False]), ("last", [False, True, True])])
def test_the_cut_keeps_the_chosen_end(keep, kept):
    pipeline = fitted(["a b", "b c"], max_tokens=2, keep=keep).pipeline
    assert [token.kept for token in pipeline.view("a b c")] == kept
    ids = pipeline.encode(strings(["a b c"])).ids.values
    assert [pipeline.words[i] for i in ids] == [
        word for word, is_kept in zip("abc", kept, strict=True) if is_kept
    ]


def test_texts_with_nothing_known_are_flagged_and_never_empty():
    encoded = fitted(["a b"]).pipeline.encode(strings(["", "zzz", "a zzz"]))
    assert encoded.understood.tolist() == [False, False, True]
    assert encoded.ids.values[:2].tolist() == [UNKNOWN, UNKNOWN]
    ended = fitted(["a b"], end_token=True).pipeline.encode(strings(["", "a"]))
    assert ended.understood.tolist() == [False, True]
    assert ended.ids.values[[0, 2]].tolist() == [END, END]


def test_cleaning_that_empties_the_data_is_an_error():
    with pytest.raises(DataError, match="2 of 3 training rows have no tokens"):
        fitted(["123", "456", "word"], tokenizer="letters")

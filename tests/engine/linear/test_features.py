import random
import weakref

import numpy as np
import pyarrow as pa
import pytest

from textclf.data.arrays import strings
from textclf.linear import vocabulary as vocabulary_module
from textclf.linear.alphabet import ROLE_BITS
from textclf.linear.memory import using_up
from textclf.linear.vocabulary import PHRASE, PIECE, WORD, Found, Vocabulary
from textclf.linear.words import WordReader, blocks_of
from textclf.settings import Settings
from textclf.text.tokenizer import Tokenizer


def read(texts, **settings):
    return WordReader(Tokenizer.from_settings(Settings(**settings))).read(strings(texts))


def tokens(text, **settings):
    words = read([text], **settings)
    spelled = words.spellings.take(words.rows.values.astype(np.int64))
    return [
        "".join(map(chr, word >> ROLE_BITS)) for word in np.split(spelled.values, spelled.offsets[1:])[:-1]
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't  stop_me,\tNOW!!", "don ' t stop_me , now ! !"),
        ("我爱 abc北京。", "我 爱 abc 北 京 。"),
        ("ที่นี่ดี", "ที่ นี่ ดี"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("ok👍🏽👍❤️", "ok 👍🏽 👍 ❤"),
        ("soft\u00adware zero\u200bwidth\x00nul", "software zero width nul"),
        (" \n", ""),
    ],
)
def test_words_in_any_script(text, expected):
    assert tokens(text) == expected.split()


@pytest.mark.parametrize(
    "forms",
    [("Café", "cafe\u0301"), ("ΟΔΟΣ", "οδος"), ("ＡＢＣ", "abc"), ("ﬁn", "fin"), ("’", "'"), ("ｶﾞ", "ガ")],
)
def test_two_forms_of_a_word_are_one_word(forms):
    assert read(list(forms)).rows.values.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({"lowercase": False}, "Big big", "Big big"),
        ({"digits": "zero"}, "room 12b ٣", "room 00b 0"),
        ({"digits": "drop"}, "room 12b 3", "room b"),
        ({"stop_words": True, "extra_stop_words": "Café,a.b"}, "The cat of the CAFÉ.", "cat ."),
        ({"stop_words": True, "lowercase": False}, "The Cat", "Cat"),
        ({"strip_html": True}, "<p>fish &amp; chips</p>", "fish & chips"),
        ({"strip_urls": True, "strip_emails": True}, "see https://a.org/b or me@a.org", "see or"),
    ],
)
def test_cleaning(settings, text, expected):
    assert tokens(text, **settings) == expected.split()


def test_features_are_the_distinct_n_grams_of_each_text():
    rng = random.Random(0)
    words = ["".join(rng.choices("abд", k=rng.randint(1, 7))) for _ in range(40)]
    rows = [rng.choices(words, k=rng.randint(0, 12)) for _ in range(30)] * 2  # So that every phrase recurs.

    def n_grams(row):
        marked = [f"<{word}>" for word in row if len(word) > 1]
        pieces = {word[at : at + n] for word in marked for n in (3, 4, 5) for at in range(len(word) - n + 1)}
        return {("word", word) for word in row} | set(zip(["^", *row], row, strict=False)) | pieces

    block = read([" ".join(row) for row in rows])
    found = Vocabulary.fit([block], 10**6, 5).find(block)
    ours = [set(row.tolist()) for row in np.split(found.features.values, found.features.offsets[1:-1])]
    expected = list(map(n_grams, rows))
    assert found.features.lengths.tolist() == list(map(len, expected))
    assert [[len(a & b) for a in ours] for b in ours] == [[len(a & b) for a in expected] for b in expected]
    assert not found.unknown.any()


def test_many_blocks_give_the_features_of_one_and_are_let_go():
    rng = random.Random(0)
    texts = [
        " ".join(rng.choices(["北京大学", "", *(f"w{n}x" for n in range(row))], k=5)) for row in range(60)
    ]
    whole, blocks = read(texts), [read([]), *(read(texts[at : at + 3]) for at in range(0, 60, 3))]
    expected, vocabulary = Vocabulary.fit([whole], 10**6, 5), Vocabulary.fit(blocks, 10**6, 5)
    assert vocabulary.keys.tolist() == expected.keys.tolist()
    watched = list(map(weakref.ref, blocks))
    held = []

    def find(block):
        held.append(sum(each() is not None for each in watched))
        return vocabulary.find(block)

    found = Found.join(using_up(find, blocks, 1))
    assert found.features.values.tolist() == expected.find(whole).features.values.tolist()
    assert held == list(range(21, 0, -1))


def test_an_unknown_word_is_counted_and_still_has_its_known_pieces():
    found = Vocabulary.fit([read(["walking home"])], 1000, 5).find(read(["walked", "home", ""]))
    assert found.understood.tolist() == [False, True, False]
    assert found.features.lengths[0] == len(["<wa", "wal", "alk", "<wal", "walk", "<walk"])
    assert found.unknown[0, [WORD, PHRASE, PIECE]].tolist() == [1, 1, 9]


def test_scripts_without_spaces_get_triples():
    assert np.diff(read(["北京大学", "a b c d", "北 a 大学"]).phrases()[1]).tolist() == [6, 4, 4]


def test_the_commonest_features_are_kept_and_common_words_are_not_spelled(monkeypatch):
    monkeypatch.setattr(vocabulary_module, "COMMON_WORD_COUNT", 5)
    block = read(["often"] * 5 + ["rare"])
    assert Vocabulary.fit([block], 1000, 5).find(block).features.lengths.tolist() == [2] * 5 + [10]
    assert Vocabulary.fit([block], 1, 5).find(block).features.lengths.tolist() == [1] * 5 + [0]


def test_blocks_hold_every_text_of_sliced_and_chunked_arrays():
    texts = ["", "é" * 70_000, *(f"text {number}" for number in range(9000)), ""]
    array = pa.chunked_array([pa.array(["x", *texts[:5]]).slice(1), pa.array(texts[5:])])
    blocks = blocks_of(array, threads=4)
    assert len(blocks) == 4
    assert [text for block in blocks for text in block.to_pylist()] == texts

import random

import numpy as np
import pytest

import textclf
from textclf.cancelling import CancelledError
from textclf.data.arrays import strings
from textclf.errors import DataError, SettingsError
from textclf.explaining import explain
from textclf.settings import MODELS, Settings
from textclf.text.cleaning import blank_markup
from textclf.text.tokenizer import Tokenizer
from topics import FILLER, TOPICS, topic_rows

AWKWARD = [
    "",
    " \t\n",
    "İstanbul ﬁne ＰＡＲＣＥＬ café cafe\u0301 don’t!!! 👩‍👩‍👧 a,b",
    "包裹很晚parcel ไทย",
    "<b>parcel</b> &amp; me@example.org https://example.org/x\r\nlate\x1b[0m \ud83d \ufdd0",
]


def weights(explanation):
    return {word.word: word.weight for word in explanation.words}


def log_odds(model, texts, label):
    p = model.predict_proba(texts)[:, model.labels.index(label)]
    return np.log(p / (1 - p))


@pytest.mark.parametrize("name", MODELS)
def test_every_model_credits_the_telling_words(model_of, name):
    model, rows = model_of(name), topic_rows(30, seed=5)
    explanations = explain(model, [text for text, _ in rows])
    tops = [max(each.words, key=lambda word: word.weight).word for each in explanations]
    assert sum(top in TOPICS[each.label] for top, each in zip(tops, explanations, strict=True)) >= 27
    assert [each.label for each in explanations] == model.answer([text for text, _ in rows]).labels
    assert explanations[0].has_attention == (name in ("cnn", "transformer"))


@pytest.mark.parametrize("name", ["ngram", "hybrid", "cnn", "transformer"])
def test_words_are_those_typed_and_do_not_depend_on_the_batch(model_of, name):
    model = model_of(name)
    before = model.predict_proba(AWKWARD[:4])
    for text, explanation in zip(AWKWARD, explain(model, AWKWARD), strict=True):
        words, [alone] = explanation.words, explain(model, text)
        assert all(text[word.start : word.end] == word.word for word in words)
        assert "".join(word.word for word in words) == "".join(text.replace("\x1b", "").split())
        assert [word.weight for word in alone.words] == pytest.approx([w.weight for w in words], abs=2e-3)
        if explanation.has_attention:
            assert sum(word.attention for word in words) == pytest.approx(1, abs=0.01)
    assert (model.predict_proba(AWKWARD[:4]) == before).all()


def test_a_weight_is_the_fall_in_log_odds(model_of):
    model = model_of("bilstm")
    words = [*FILLER, *TOPICS["login"].split()[:6], *TOPICS["billing"].split()[:6]]
    without = [" ".join(word for word in words if word != gone) for gone in [None, *words]]
    odds = log_odds(model, without, "billing")
    [explanation] = explain(model, without[0], "billing")
    assert [word.weight for word in explanation.words] == pytest.approx(odds[0] - odds[1:], abs=1e-3)
    assert weights(explanation)["invoice"] > 0 > weights(explanation)["password"]


def test_copies_of_a_word_share_its_weight(model_of):
    [explanation] = explain(model_of("ngram"), "Refund the refund the refund")
    first, second, third = (word.weight for word in explanation.words[::2])
    assert min(first, second, third) > 0.2


@pytest.mark.parametrize("name", ["ngram", "hybrid"])
def test_a_telling_word_is_found_at_the_end_of_a_long_text(model_of, name):
    text = " ".join([*random.Random(0).choices(FILLER, k=400), "courier"])
    [explanation] = explain(model_of(name), text, "delivery")
    assert max(explanation.words, key=lambda word: word.weight).word == "courier"
    assert not explanation.unread


def test_words_past_the_cut_and_markup_weigh_nothing(model_of):
    model = model_of("cnn", max_tokens=4, keep="last", strip_html=True, stride=2, end_token=True)
    [explanation] = explain(model, "invoice refund my <a title='fee'>parcel</a> is late")
    found = weights(explanation)
    assert explanation.unread == 2
    assert found["invoice"] == found["refund"] == found["title='fee'>"] == 0 < found["parcel"]
    assert [word.word for word in explanation.words if word.attention] == ["my", "parcel", "is", "late"]


def test_a_transformer_reads_up_to_its_cut(model_of):
    model = model_of("transformer")
    [explanation] = explain(model, "the parcel " + "is " * 100, "delivery")
    whole, without = log_odds(model, ["the parcel " + "is " * 58, "the " + "is " * 58], "delivery")
    assert explanation.unread == 102 - 60
    assert weights(explanation)["parcel"] == pytest.approx(whole - without, abs=1e-3)


def test_binary_multilabel_and_chinese(tmp_path):
    rng = random.Random(0)
    labels = ["好", "差"] * 40
    texts = [
        "".join(rng.sample(["送", "的", "饭", "了", "香" if each == "好" else "慢"], 5)) for each in labels
    ]
    model = textclf.load(textclf.train(texts, labels, sessions=tmp_path))
    [good], [bad] = (explain(model, "饭香送慢", label) for label in "好差")
    assert weights(good)["香"] > 0 > weights(good)["慢"]
    assert weights(bad)["香"] < 0 < weights(bad)["慢"]

    texts, labels = zip(*topic_rows(), strict=True)
    tags = [[label, "polite"] if "please" in text else [label] for text, label in topic_rows()]
    model = textclf.load(textclf.train(texts, tags, sessions=tmp_path))
    assert explain(model, "please my invoice", "polite")[0].strongest(1)[0].word == "please"
    assert explain(model, "my invoice")[0].label == "billing"


def test_bad_input_and_cancelling(model_of):
    model = model_of("ngram")
    with pytest.raises(SettingsError, match="billing"):
        explain(model, "parcel", "nonsense")
    with pytest.raises(DataError, match="Not a text"):
        explain(model, ["parcel", None])
    with pytest.raises(CancelledError):
        explain(model, "parcel", cancelled=lambda: True)


@pytest.mark.parametrize("pattern", ["unicode", "words", "letters", "joined_letters"])
def test_located_tokens_are_those_that_training_sees(pattern):
    cleaning = {"strip_html": True, "strip_urls": True, "strip_emails": True}
    tokenizer = Tokenizer.from_settings(Settings(model="cnn", tokenizer=pattern, digits="zero", **cleaning))
    texts = [*AWKWARD[:4], "<p>Re-send</p>A1 &lt;3 me@example.org www.example.org (LATE)"]
    tokens = tokenizer.tokenise(strings(texts))
    located = [each for text in blank_markup(texts, True, True, True) for each in tokenizer.locate(text)]
    assert [word for word, _, _ in located] == [tokens.words[index] for index in tokens.rows.values]
    assert [texts[-1][start:end] for word, start, end in located if word == "late"] == ["LATE"]

import gzip
import zipfile

import numpy as np
import pytest

import textclf
from textclf.downloads.fetching import finish
from textclf.errors import DataError
from textclf.text.vectors import fetch_vectors, read_vectors
from topics import TOPICS

GLOVE = "the 0.5 -1\ncafé 2 3e-1\nThe 9 9\nat home 1 1\n"


def read(reference):
    return read_vectors(*finish(fetch_vectors(str(reference))), str.lower)


def zipped(path, **members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("word2vec.txt", f"4 2\n{GLOVE}".encode()),
        ("fasttext.vec", f"4 2\n{GLOVE}".replace("\n", " \n").encode()),
        ("windows.txt", f"\ufeff{GLOVE}\n".replace("\n", "\r\n").encode()),
        ("mac.txt", GLOVE.replace("\n", "\r").encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode(), mtime=0)),  # Or the clock would be in the test's id.
    ],
)
def test_formats_read_alike(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = read(tmp_path / name)
    assert vectors.words == ["the", "café", "at home"]
    assert vectors.table == pytest.approx(np.array([[0.5, -1], [2, 0.3], [1, 1]]), abs=1e-3)


def test_a_zip_of_several_asks_which(tmp_path):
    assert read(zipped(tmp_path / "one.zip", a=GLOVE, README="hello")).words[0] == "the"
    several = zipped(tmp_path / "two.zip", a=GLOVE, b="other 1 2 3\n")
    with pytest.raises(DataError, match="holds a, b"):
        read(several)
    assert read(f"{several}:b").words == ["other"]


@pytest.mark.parametrize("bad_line", ["short 1", "word 1 x", "word nan 1"])
def test_a_bad_line_is_named(tmp_path, bad_line):
    (tmp_path / "v.txt").write_text(f"{GLOVE}{bad_line}\n")
    with pytest.raises(DataError, match="line 5 "):
        read(tmp_path / "v.txt")


@pytest.fixture
def topic_vectors(tmp_path):
    """Each topic's words point one way, and so does one word that the data never uses."""
    lines = [
        f"{word} {' '.join(map(str, np.eye(4)[index] * 2))}"
        for index, (topic, words) in enumerate(TOPICS.items())
        for word in (*words.split(), f"unseen{topic}")
    ]
    (tmp_path / "vectors.txt").write_text("\n".join(lines))
    return tmp_path / "vectors.txt"


@pytest.mark.parametrize("frozen", [True, False])
def test_a_word_never_seen_in_training_keeps_its_vector(topics_csv, topic_vectors, frozen):
    result = textclf.train(
        topics_csv, model="cnn", vectors=topic_vectors, freeze_vectors=frozen, epochs=6, threads=1
    )
    assert any("cover" in notice for notice in result.notices)
    topic_vectors.unlink()
    answers = textclf.load(result).predict([f"the unseen{topic} today" for topic in TOPICS])
    assert [answer.label for answer in answers] == list(TOPICS)


def test_frozen_vectors_that_cover_nothing_are_refused(topics_csv, tmp_path):
    (tmp_path / "v.txt").write_text("zzz 1 2\n")
    with pytest.raises(DataError, match="do not fit"):
        textclf.train(topics_csv, recipe="toxic-bilstm", vectors=tmp_path / "v.txt")

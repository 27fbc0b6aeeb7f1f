import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import textclf
from textclf.data import Source, load
from textclf.data.arrays import strings
from textclf.explaining import Neighbours, TextMap, neighbours, word_index
from textclf.explaining.projection import project
from textclf.settings import MODELS, Settings
from topics import topic_rows, write_rows

PROMPT = "my parcel courier tracking"


@pytest.mark.parametrize("name", MODELS)
def test_every_model_finds_rows_of_the_same_topic_and_maps_them_together(model_of, topics_csv, name):
    model = model_of(name)
    [found] = Neighbours(model).nearest([PROMPT])
    rows = list(csv.reader(topics_csv.open()))
    assert [row.label for row in found] == ["delivery"] * 5
    assert [rows[row.row] for row in found] == [[row.text, row.label] for row in found]
    assert sorted(found, key=lambda row: -row.similarity) == found

    text_map = TextMap(model)
    places = np.array([(point.x, point.y) for point in text_map.points])
    placed = text_map.place(PROMPT)
    closest = np.hypot(*(places - (placed.x, placed.y)).T).argsort()[:3]
    assert {text_map.points[index].label for index in (*closest, placed.nearest)} == {"delivery"}
    assert {point.split for point in text_map.points} == {"test", "validation"}
    assert (places.min(), places.max()) == (0, 1)


def test_a_large_set_is_shortlisted(model_of, monkeypatch):
    model = model_of("cnn")
    [[nearest]] = Neighbours(model).nearest(PROMPT, 1)
    monkeypatch.setattr(neighbours, "QUICK_MODEL", neighbours.Effort(whole_bytes=0, sample=20, shortlist=10))
    same, strange, blank = Neighbours(model).nearest([nearest.text.upper(), "zzz", " "], 3)
    assert (same[0].row, same[0].similarity, len(same)) == (nearest.row, 1, 3)
    assert strange == blank == []


def test_the_index_agrees_with_cosines_worked_out_in_full(monkeypatch):
    monkeypatch.setattr(word_index, "MOST_BLOCK_ROWS", 37)
    texts = [text for text, _ in topic_rows(300)]
    words = sorted({word for text in texts for word in text.split()})
    present = np.array([[word in text.split() for word in words] for text in texts])
    vectors = present * np.log(301 / (present.sum(axis=0) + 0.5))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index = word_index.WordIndex(strings(texts), Settings())
    for row in range(0, 300, 23):
        cosines = vectors @ vectors[row]
        assert np.sort(cosines[index.search(texts[row], 7)]) == pytest.approx(np.sort(cosines)[-7:], abs=1e-5)


def test_without_its_data_a_session_falls_back_on_validation_and_says_why(tmp_path):
    path = write_rows(tmp_path / "rows.csv", topic_rows())
    model = textclf.load(textclf.train(path, sessions=tmp_path))
    at_hand = load(Source(data=(str(path),)))
    write_rows(path, topic_rows(seed=1))
    assert "The data has changed" in Neighbours(model).notice
    path.unlink()
    fallen = Neighbours(model)
    [[row]] = fallen.nearest(PROMPT, 1)
    assert "saved validation rows" in fallen.notice
    assert (row.label, row.split, row.row) == ("delivery", "validation", None)
    assert Neighbours(model, at_hand).notice is None


def test_the_example_session_works_when_moved(tmp_path):
    shutil.copytree(Path(__file__).parents[3] / "sessions" / "example", tmp_path / "moved")
    model = textclf.load(tmp_path / "moved")
    text_map = TextMap(model)
    point, placed = text_map.points[3], text_map.place(text_map.points[3].text)
    assert (placed.x, placed.y, placed.nearest) == pytest.approx((point.x, point.y, 3))
    assert len(Neighbours(model).nearest(point.text, 2)[0]) == 2


@pytest.mark.parametrize("count", [1, 2, 3, 30])
def test_few_or_identical_points_still_get_places(count):
    for vectors in (np.eye(count, dtype=np.float32), np.zeros((count, 4), np.float32)):
        places = project(vectors)
        assert places.shape == (count, 2) and ((places >= 0) & (places <= 1)).all()

import gzip
import io
import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

from engine.data.samples import (
    CLASSES,
    HEADER,
    ROWS,
    TEXTS,
    delimited,
    json_lines,
    pairs,
    read,
    records,
    says,
    source,
    streamed,
)
from textclf.data import Split, limits, preview
from textclf.errors import DataError

TRAIN, VALIDATION, TEST = Split.TRAIN, Split.VALIDATION, Split.TEST


def by_split(dataset):
    splits = {}
    for split, row in zip(dataset.origin.tolist(), pairs(dataset), strict=True):
        splits.setdefault(split, []).append(row)
    return {split: sorted(rows) for split, rows in splits.items()}


def save_documents(save, folder, rows):
    for at, (text, label) in enumerate(rows):
        save(text + "\n", f"{folder}/{label}/{at}.txt")


@pytest.mark.parametrize(
    "names",
    [
        ("train.csv", "dev.csv", "test.csv"),
        ("news_training.tsv", "news_val.tsv", "news_testing.tsv"),
        ("Train/a.csv", "Valid/a.csv", "Test/a.csv"),
        (
            "data/train-00000-of-00001.csv",
            "data/validation-00000-of-00001.csv",
            "data/test-00000-of-00001.csv",
        ),
        ("news.train", "news.valid", "news.test"),
        ("train.txt", "val.txt", "test.txt"),
    ],
)
def test_split_files(save, tmp_path, names):
    for name, rows in zip(names, (ROWS[:6], ROWS[6:9], ROWS[9:]), strict=True):
        save([HEADER, *rows], f"set/{name}")
    for clutter in ("README.md", "classes.txt", "sample_submission.csv", "test_labels.csv", ".DS_Store"):
        save("id,label\n1,x\n", f"set/{clutter}")
    dataset = read(tmp_path / "set")
    assert by_split(dataset) == {
        TRAIN: sorted(ROWS[:6]),
        VALIDATION: sorted(ROWS[6:9]),
        TEST: sorted(ROWS[9:]),
    }
    assert dataset.name == "set"
    assert pairs(read(tmp_path / "set", split="test")) == ROWS[9:]


def test_a_test_file_with_no_labels_lends_no_other_column(save, tmp_path):
    save(
        [["channel", *HEADER], *(["web" if at % 2 else "app", *row] for at, row in enumerate(ROWS))],
        "train.csv",
    )
    save(
        [["channel", "text"], *(["web" if at % 2 else "app", text] for at, text in enumerate(TEXTS))],
        "test.csv",
    )
    for options in ({}, {"label": ("label",)}):
        assert read(tmp_path, **options).labelled.tolist() == [True] * 12 + [False] * 12


def test_one_table_in_two_formats_is_read_once(save, tmp_path):
    save([HEADER, *ROWS], "train.csv")
    save(json_lines(records()), "train.jsonl")
    dataset = read(tmp_path)
    assert pairs(dataset) == ROWS
    assert says(dataset, "Left out", "train.csv")


def test_several_files_are_one_set(save, tmp_path):
    first = save([HEADER, *ROWS[:6]], "march.csv")
    save('{"0": "billing", "1": "login"}', "label_map.json")
    second = save(json_lines(records([row[::-1] for row in ROWS[6:]], ["Category", "Message"])), "may.jsonl")
    assert pairs(read(first, second)) == pairs(read(tmp_path)) == ROWS


def test_given_test_data_replaces_the_folders_own(save, tmp_path):
    save([HEADER, *ROWS[:6]], "set/train.csv")
    save([HEADER, *ROWS[6:9]], "set/test.csv")
    assert by_split(read(tmp_path / "set", test=[save([HEADER, *ROWS[9:]])]))[TEST] == sorted(ROWS[9:])


@pytest.mark.parametrize("archive", [None, "zip", "gztar", "xztar"])
def test_a_folder_a_class(save, tmp_path, archive):
    save_documents(save, "set/inner", ROWS)
    save("About these files", "set/inner/README")
    save(b"\0\1\2", "set/__MACOSX/inner/._0.txt")
    save(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "set/inner/login/photo.png")
    save("", "set/inner/login/empty.txt")
    path = (
        shutil.make_archive(tmp_path / "packed", archive, tmp_path / "set") if archive else tmp_path / "set"
    )
    dataset = read(path)
    assert by_split(dataset) == {TRAIN: sorted(ROWS)}
    assert sum(skipped.count for skipped in dataset.skipped) == 2
    assert read(path, classes=CLASSES[:2]).labels == CLASSES[:2]
    assert preview(source(path), rows=3).labels == CLASSES


def test_class_folders_under_splits(save, tmp_path):
    save_documents(save, "news-train", [*ROWS[:9], ["Nobody has labelled this", "unsup"]])
    save_documents(save, "news-test", ROWS[9:])
    save("http://example.invalid/1\n", "news-train/urls_login.txt")
    save("the\nof\n", "words.vocab")
    assert by_split(read(tmp_path)) == {
        TRAIN: sorted([*ROWS[:9], ["Nobody has labelled this", None]]),
        TEST: sorted(ROWS[9:]),
    }


def test_classes_may_be_named_like_splits(save, tmp_path):
    rows = [[text, {"billing": "training", "login": "test"}.get(label, label)] for text, label in ROWS]
    save_documents(save, "folders", rows)
    for name in {label for _, label in rows}:
        save("\n".join(text for text, label in rows if label == name), f"files/{name}.txt")
    assert by_split(read(tmp_path / "folders")) == by_split(read(tmp_path / "files")) == {TRAIN: sorted(rows)}


def test_documents_keep_their_lines_and_own_encodings(save, tmp_path):
    letter = "Bonjour,\r\n\r\nLe café était fermé à midi, désolé.\r\nMerci"
    save(letter.encode("cp1252"), "fr/1")
    save(letter.encode("utf-16"), "ch/1")
    assert pairs(read(tmp_path)) == [[letter, "ch"], [letter, "fr"]]


@pytest.mark.parametrize(
    ("pattern", "header"),
    [("{}.txt", ""), ("reviews.{}", ""), ("{}.csv", "text\n"), ("label={}/0.csv", "text\n")],
)
def test_a_file_a_class(save, tmp_path, pattern, header):
    paths = [
        save(header + "".join(f"{text}\n" for text, label in ROWS if label == name), pattern.format(name))
        for name in CLASSES
    ]
    assert sorted(pairs(read(tmp_path))) == sorted(ROWS)
    assert "/" in pattern or sorted(pairs(read(*paths))) == sorted(ROWS)


def test_a_file_a_class_and_split(save, tmp_path):
    for name in CLASSES:
        for split, rows in (("train", ROWS[:6]), ("test", ROWS[6:])):
            save("\n".join(text for text, label in rows if label == name), f"{name}_{split}.txt")
    assert by_split(read(tmp_path)) == {TRAIN: sorted(ROWS[:6]), TEST: sorted(ROWS[6:])}


def test_a_flat_folder_of_documents_is_not_a_class_a_file(save, tmp_path):
    for at, text in enumerate(TEXTS):
        save(text, f"ticket{at}.txt")
    assert (read(tmp_path).labels, streamed(tmp_path)) == ((), TEXTS)
    assert len(read(tmp_path, layout="class-files").labels) == 12


def test_zipped_files_in_a_folder(tmp_path):
    for split, rows in (("train", ROWS[:9]), ("test", ROWS[9:])):
        with zipfile.ZipFile(tmp_path / f"{split}.csv.zip", "w") as archive:
            archive.writestr(f"{split}.csv", delimited([HEADER, *rows]))
    assert by_split(read(tmp_path)) == {TRAIN: sorted(ROWS[:9]), TEST: sorted(ROWS[9:])}
    assert pairs(read(tmp_path / "test.csv.zip")) == ROWS[9:]


def test_an_archive_writes_nothing_outside_its_temporary_folder(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with tarfile.open(path := tmp_path / "set.tar", "w") as archive:
        for name in ("a/1.txt", "b/1.txt", "../../escaped.txt"):
            member = tarfile.TarInfo(name)
            member.size = 9
            archive.addfile(member, io.BytesIO(b"some text"))
        link = tarfile.TarInfo("a/link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(path)
        archive.addfile(link)
    dataset = read(path)
    assert (len(dataset), says(dataset, "escaped.txt"), says(dataset, "link.txt")) == (2, True, True)
    assert sorted(tmp_path.rglob("*")) == [scratch, path]


def test_what_unpacks_too_far_is_refused(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RATIO_APPLIES_FROM", 2**20)
    content = b"a" * 2**23
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.csv", content)
    for path in (tmp_path / "set.zip", save(gzip.compress(content), "data.csv.gz")):
        with pytest.raises(DataError, match="500 times its size"):
            read(path)


def test_a_link_back_up_the_tree_ends(save, tmp_path):
    save_documents(save, "set", ROWS)
    (tmp_path / "set/login/loop").symlink_to(tmp_path / "set")
    assert len(read(tmp_path / "set")) == 12


def test_names_and_missing_files(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read("sample").source.data == ("sample",)
    with pytest.raises(DataError, match="No data found"):
        read(".")
    save([HEADER, *ROWS], "sample")
    save([HEADER, *ROWS], "mine/tickets.csv")
    assert read("sample").source.data == (str(Path.cwd() / "sample"),)
    for name in (
        "mine/tickets",
        "mien/tickets.csv",
        "data/reviews",
        "tickets",
        "./a/b",
        "~nobody/x",
        "",
        "a" * 999,
    ):
        with pytest.raises(DataError, match="No such file"):
            read(name)
    with pytest.raises(DataError, match=r"Did you mean mine/tickets\.csv"):
        read("mine/ticket.csv")

"""The Hub client reads its address when it is imported, so each visit is a process of its own."""

import io
import json
import os
import shutil
import socket
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq

from engine.data.mock_hub import mock_hub
from engine.data.samples import CLASSES, HEADER, LABELS, ROWS, TAGS, TEXTS, delimited, pairs, read, says
from textclf.data import Split

VISIT = """
import json, sys, time
from textclf.data import ReadOptions, Source, fetch, load
from textclf.errors import TextclfError

results = {}
for request in sys.argv[1:]:
    action, name, *options = request.split()
    options, started = ReadOptions(**dict(option.split("=") for option in options)), time.monotonic()
    try:
        if action == "fetch":
            results[request] = fetch(name, options)
        else:
            data = load(Source(data=(name,), options=options))
            texts = enumerate(data.texts.to_pylist())
            results[request] = [[text, data.label_of(at), int(data.origin[at])] for at, text in texts]
    except TextclfError as error:
        results[request] = str(error)
    results["seconds"] = time.monotonic() - started
print(json.dumps({**results, "imported": "datasets" in sys.modules}))
"""
NEWS_CARD = """---
dataset_info:
  features:
  - {name: text, dtype: string}
  - name: label
    dtype: {class_label: {names: {'0': billing, '1': delivery, '2': login}}}
---
"""
SUBSETS_CARD = """---
configs:
- {config_name: early, data_files: early.csv}
- {config_name: late, data_files: late.csv}
---
"""
ODD_ROWS = [["NA", "007"], ["null", "7"], ["A third text to read", "007"]]


def parquet(rows):
    buffer = io.BytesIO()
    pq.write_table(
        pa.table({"text": [t for t, _ in rows], "label": [CLASSES.index(c) for _, c in rows]}), buffer
    )
    return buffer.getvalue()


REPOSITORIES = {
    "fancyzhx/ag_news": {
        "README.md": NEWS_CARD.encode(),
        "train.parquet": parquet(ROWS[:9]),
        "test.parquet": parquet(ROWS[9:]),
    },
    "team/tickets": {
        "README.md": SUBSETS_CARD.encode(),
        "early.csv": delimited([HEADER, *ROWS]).encode(),
        "late.csv": delimited([HEADER, *ODD_ROWS]).encode(),
    },
}
NEWS = [[*row, Split.TRAIN if at < 9 else Split.TEST] for at, row in enumerate(ROWS)]


def visit(address, home, *requests):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("HF_") and "proxy" not in k.lower()}
    environment = {**inherited, "HF_ENDPOINT": address, "HF_HOME": str(home), "HF_HUB_DISABLE_XET": "1"}
    done = subprocess.run(
        [sys.executable, "-c", VISIT, *requests],
        env=environment,
        cwd=home,
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert done.stderr == ""
    return json.loads(done.stdout)


def test_hub_sets_load_and_then_need_no_network(tmp_path):
    with mock_hub(REPOSITORIES) as address:
        online = visit(
            address,
            tmp_path,
            "fetch ag_news",
            "load team/tickets",
            "load team/tickets subset=late",
            "load team/missing",
            "load team/forbidden",
        )
    assert online["fetch ag_news"].startswith(str(tmp_path))
    assert "'early' or 'late'. Choose with --subset" in online["load team/tickets"]
    assert online["load team/tickets subset=late"] == [[*row, Split.TRAIN] for row in ODD_ROWS]
    assert online["load team/missing"].startswith("No such file or Hub data set")
    assert "denied (403)" in online["load team/forbidden"]

    offline = visit(address, tmp_path, "load ag_news", "load fancyzhx/ag_news split=test")
    assert offline["load ag_news"] == NEWS
    assert [row[:2] for row in offline["load fancyzhx/ag_news split=test"]] == ROWS[9:]
    assert not offline["imported"]

    shutil.rmtree(tmp_path / "textclf")  # What is left is the cache of anyone who has used `datasets`.
    offline = visit(address, tmp_path, "load ag_news", "load imdb")
    assert offline["load ag_news"] == NEWS
    assert "textclf-tui fetch" in offline["load imdb"]


def test_a_network_that_never_answers_fails_within_seconds(tmp_path):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        port.listen()
        result = visit(f"http://127.0.0.1:{port.getsockname()[1]}", tmp_path, "load imdb")
    assert "textclf-tui fetch" in result["load imdb"]
    assert result["seconds"] < 20


def test_a_folder_saved_by_datasets_keeps_its_class_names(tmp_path):
    import datasets

    classes, text = datasets.ClassLabel(names=list(CLASSES)), datasets.Value("string")

    def rows(labels, feature):
        features = datasets.Features(text=text, label=feature)
        return datasets.Dataset.from_dict({"text": TEXTS, "label": labels}, features=features)

    splits = {
        "train": rows(LABELS, classes),
        "test": rows([-1] * 12, classes),
        "extra": rows(LABELS, classes),
    }
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "single", num_shards={"train": 2})
    dataset = read(tmp_path / "single")
    assert pairs(dataset) == ROWS + [[text, None] for text in TEXTS]
    assert says(dataset, "Left out 'extra'")
    assert pairs(read(tmp_path / "single", split="extra")) == ROWS

    rows(TAGS, datasets.List(classes)).save_to_disk(tmp_path / "multi")
    assert [label for _, label in pairs(read(tmp_path / "multi"))] == TAGS

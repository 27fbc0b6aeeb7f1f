"""The ngram and hybrid models beside fastText and scikit-learn.

    python tests/benchmarks/linear.py DATA_FOLDER [--parts PART...] [--sets NAME...]

DATA_FOLDER has a folder for each set, with its train and test files. fastText is `fasttext-community` on
PyPI. Times are the best of a few runs. The parts are speed, accuracy, command, hybrid and, only when it is
asked for, classes, which has a thousand of them in made-up texts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from linear_peers import FASTTEXT_LONG, FASTTEXT_QUICK, FastText, ScikitLearn
from measuring import ENCODER, PROGRAM, measure, without_cached_embeddings
from sklearn.metrics import f1_score, roc_auc_score

import textclf
from textclf.analysis.ranking import Ranking
from textclf.data import ReadOptions, Source, Split, load
from textclf.training.cpu import usable_cores

ONE_LABEL = [
    "ag_news",
    "newsgroups4",
    "toxic:toxic",
    "movie_reviews",
    "airline_tweets",
    "banking77",
    "waimai_zh",
]
MULTI_LABEL = {"toxic": ("ROC-AUC", 0.15), "goemotions": ("macro-F1", 0.1)}  # With scikit-learn's C.
THREADS = usable_cores()


@cache
def read(folder, name):
    """Texts and targets by split. A name may end in a colon and a label column."""
    name, *label = name.split(":")
    data = load(Source(data=(str(folder / name),), options=ReadOptions(label=tuple(label))))
    texts = np.array(data.texts.to_pylist(), object)
    rows = {split: data.origin == split for split in Split}
    return {split: (texts[mask].tolist(), data.targets[mask]) for split, mask in rows.items() if mask.any()}


def timed(work, *arguments, repeats=1, clock=time.perf_counter):
    best = float("inf")
    for _ in range(repeats):
        began = clock()
        result = work(*arguments)
        best = min(best, clock() - began)
    return result, best


def row(name, *cells):
    print(f"{name:<18}" + "".join(f"{cell:>{max(len(cell) + 2, 16)}}" for cell in cells), flush=True)


def speed(folder, names, clock=time.perf_counter):
    row(
        "seconds",
        "fastText fit",
        "ngram fit",
        "times as fast",
        "fastText pred.",
        "ngram predict",
        "times as fast",
    )
    for name in names:
        data, fits, predictions = read(folder, name), [], []
        for model in (FastText(FASTTEXT_QUICK, THREADS), textclf.TextClassifier("ngram")):
            fits.append(timed(model.fit, *data[Split.TRAIN], repeats=3, clock=clock)[1])
            predictions.append(timed(model.predict, data[Split.TEST][0], repeats=5, clock=clock)[1])
        pairs = (fits, predictions)
        row(
            name,
            *(cell for peer, ours in pairs for cell in (f"{peer:.3f}", f"{ours:.3f}", f"{peer / ours:.1f}")),
        )


def accuracy(folder, names):
    row("% (seconds)", "fastText 5", "fastText 25", "scikit-learn", "ngram")
    table = []
    for name in names:
        data = read(folder, name)
        metric, cost = MULTI_LABEL.get(name, ("accuracy", 0.5))
        peers = FastText(FASTTEXT_QUICK, THREADS), FastText(FASTTEXT_LONG, THREADS), ScikitLearn(cost)
        models = (*peers, textclf.TextClassifier("ngram"))
        seconds = [timed(model.fit, *data[Split.TRAIN])[1] for model in models]
        scores = [100 * score(model, metric, data) for model in models]
        row(name, *(f"{each:.2f} ({took:.1f})" for each, took in zip(scores, seconds, strict=True)), metric)
        if metric == "accuracy":
            table.append(scores)
    if table:
        quick, long, scikit, ours = np.transpose(table)
        lead = ours - np.maximum(quick, long)
        print(
            f"ngram less fastText's better setting: mean {lead.mean():+.2f}, worst {lead.min():+.2f} points"
        )
        print(f"ngram less scikit-learn: mean {(ours - scikit).mean():+.2f} points")


def score(model, metric, data):
    (texts, truth), ours = data[Split.TEST], isinstance(model, textclf.TextClassifier)
    if metric == "ROC-AUC":
        return roc_auc_score(truth, (model.predict_proba if ours else model.scores)(texts))
    if metric == "accuracy":
        return ((model.predict if ours else model.answers)(texts) == truth).mean()
    if ours:
        return f1_score(truth, model.predict(texts), average="macro")
    held_out, targets = data[Split.VALIDATION]  # The peers take their thresholds from the set's own split.
    columns = zip(model.scores(held_out).T, targets.T, strict=True)
    thresholds = [Ranking(*column).best_f1_threshold() for column in columns]
    return f1_score(truth, model.scores(texts) >= thresholds, average="macro")


def command(folder, names):
    row("whole command", "fastText, s", "train, s", "fastText, MB", "model, MB", "prompt, ms")
    for name in names:
        train, test = (folder / name / f"{split}.csv.gz" for split in ("train", "test"))
        if name in MULTI_LABEL or not train.exists():
            continue
        with tempfile.NamedTemporaryFile() as saved:
            script = [
                sys.executable,
                Path(__file__).with_name("linear_peers.py"),
                train,
                test,
                saved.name,
                THREADS,
            ]
            peer_seconds, peer_size = timed(run, script, repeats=2)[1], Path(saved.name).stat().st_size
        seconds = timed(train_command, train, "--test", test, "--model", "ngram", repeats=2)[1]
        latest = describe_latest(read(folder, name)[Split.TEST][0])
        row(name, f"{peer_seconds:.2f}", f"{seconds:.2f}", f"{peer_size / 1e6:.1f}", *latest)


def hybrid(folder, _):
    row("hybrid, banking77", "accuracy, %", "command, s", "model, MB", "prompt, ms")
    run([PROGRAM, "fetch", ENCODER])
    arguments = folder / "banking77", "--model", "hybrid", "--set", f"encoder={ENCODER}", "--device", "cpu"
    with tempfile.TemporaryDirectory() as empty:
        for state in ("cold", "cached"):
            seconds = train_command(*arguments, environment=without_cached_embeddings(empty)).seconds
            latest = describe_latest(read(folder, "banking77")[Split.TEST][0])
            row(state, f"{100 * textclf.evaluate().test.accuracy:.2f}", f"{seconds:.1f}", *latest)


def classes(*_):
    row("rows x classes", "accuracy, %", "train, s", "peak, MB", "model, MB", "prompt, ms")
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        prompts = write_made_up(file, 100_000, 1000)
        usage = train_command(file.name, "--model", "ngram")
    cells = f"{100 * textclf.evaluate().test.accuracy:.2f}", f"{usage.seconds:.1f}", f"{usage.peak / 1e6:.0f}"
    row("100,000 x 1,000", *cells, *describe_latest(prompts))


def write_made_up(file, rows, classes):
    """Texts of 30 words by Zipf's law, of which three come from the class's own. Gives back the last few."""
    random = np.random.default_rng(0)
    letters = random.integers(ord("a"), ord("z") + 1, (200_000, 10), np.uint8)
    words = np.array([word.tobytes()[: 3 + rank % 8].decode() for rank, word in enumerate(letters)], object)
    own = random.integers(len(words), size=(classes, 50))
    file.write("text,label\n")
    for labels in np.array_split(random.integers(classes, size=rows), 100):
        ranks = (len(words) ** random.random((len(labels), 30))).astype(int)
        ranks[:, :3] = own[labels[:, None], random.integers(50, size=(len(labels), 3))]
        texts = list(map(" ".join, words[random.permuted(ranks, axis=1)]))
        file.writelines(f"{text},class {label}\n" for text, label in zip(texts, labels, strict=True))
    file.flush()
    return texts


def run(arguments, **options):
    return measure(arguments, subprocess.DEVNULL, **options)


def train_command(*arguments, **options):
    return run([PROGRAM, "train", *arguments], **options)


def describe_latest(texts):
    """The newest model's size on disk, and its median time from one text to an answer."""
    predictor = textclf.load()
    size = sum(file.stat().st_size for file in predictor.session.model_folder.iterdir())
    seconds = np.median([timed(predictor.predict, [text])[1] for text in texts[:100]])
    return f"{size / 1e6:.1f}", f"{seconds * 1000:.1f}"


def main():
    parts = {part.__name__: part for part in (speed, accuracy, command, hybrid, classes)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--parts", nargs="+", choices=parts, default=[*parts][:-1])
    parser.add_argument("--sets", nargs="+", default=[*ONE_LABEL, *MULTI_LABEL])
    parser.add_argument("--cpu-time", action="store_true", help="for speed on a busy machine")
    arguments = parser.parse_args()
    if arguments.cpu_time:
        parts["speed"] = partial(speed, clock=time.process_time)
    textclf.TextClassifier("ngram").fit(["warm é", "warm up", "cold", "cold down"], [0, 0, 1, 1])
    print(f"{THREADS} threads")
    with tempfile.TemporaryDirectory() as os.environ["TEXTCLF_SESSIONS"]:
        for name in arguments.parts:
            print()
            parts[name](arguments.folder, arguments.sets)


if __name__ == "__main__":
    main()

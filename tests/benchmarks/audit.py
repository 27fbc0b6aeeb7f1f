"""`audit` beside cleanlab, on labels that were flipped on purpose.

    python tests/benchmarks/audit.py DATA... [--seeds N...] [--share 0.05] [--noise random|paired]
                                     [--peers NAME...] [--copies]

Both get the same flips of DATA's training rows. "found" is the share of flipped rows among the top-ranked, as
many as were flipped; labels that were wrong before count against both. cleanlab ranks by the better of its
scores, on 5-fold logistic regression over TF-IDF. Its time is the fitting and ranking alone; ours is the whole
command. --peers names the TF-IDF, one or more of:

    chars    word 1-2-grams and character 2-5-grams (the default)
    pairs    word 1-2-grams
    plain    words, by scikit-learn's default vectoriser

With --copies, near-duplicates are checked against a comparison of every pair in a sample.
"""

import argparse
import json
import resource
import tempfile
import time
import unicodedata
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from measuring import PROGRAM, run_json

from textclf.auditing import find_copies
from textclf.auditing.similarity import NEAR
from textclf.data import ReadOptions, Source, Split, Splits, from_memory, load
from textclf.training.cpu import usable_cores


def read(name, limit):
    data = load(Source(data=(name,), options=ReadOptions(limit=limit)))
    rows = (data.origin == Split.TRAIN) & data.labelled
    return np.array(data.texts.to_pylist(), object)[rows].tolist(), data.targets[rows]


def flip(targets, share, noise, seed):
    """With paired noise a class is only ever mistaken for one other. In multi-label data one label moves."""
    random, noisy = np.random.default_rng(seed), targets.copy()
    rows = random.choice(len(targets), round(share * len(targets)), replace=False)
    classes = targets.shape[1] if targets.ndim == 2 else targets.max() + 1
    old = (
        targets[rows]
        if targets.ndim == 1
        else (targets[rows] * random.random((len(rows), classes))).argmax(1)
    )
    steps = (
        random.integers(1, classes, len(rows))
        if noise == "random"
        else random.integers(1, classes, classes)[old]
    )
    new = (old + steps) % classes
    if targets.ndim == 1:
        noisy[rows] = new
    else:
        noisy[rows, old], noisy[rows, new] = False, ~targets[rows, new]
    return noisy, rows


def found(ranked, flipped):
    return np.isin(ranked[: len(flipped)], flipped).sum() / len(flipped)


def cleanlab(texts, targets, seed, peer="chars"):
    """A ranking for each of its scores."""
    from cleanlab import multilabel_classification, rank
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_union

    counting = partial(TfidfVectorizer, min_df=2, sublinear_tf=True)
    shortest = 2 if np.mean([" " in text for text in texts]) > 0.5 else 1
    features = TfidfVectorizer() if peer == "plain" else counting(ngram_range=(1, 2))
    if peer == "chars" or (peer == "pairs" and shortest == 1):
        features = make_union(features, counting(analyzer="char_wb", ngram_range=(shortest, 5)))
    model, single = LogisticRegression(C=3, max_iter=1000), targets.ndim == 1
    probabilities = cross_val_predict(
        model if single else OneVsRestClassifier(model),
        features.fit_transform(texts),
        targets,
        cv=(StratifiedKFold if single else KFold)(5, shuffle=True, random_state=seed),
        method="predict_proba",
    )
    labels = targets if single else [np.flatnonzero(row).tolist() for row in targets]
    quality = (rank if single else multilabel_classification.rank).get_label_quality_scores
    methods = "self_confidence", "normalized_margin"
    return [np.argsort(quality(labels, probabilities, method=method)) for method in methods]


def command(texts, targets):
    """Our ranking, and how many labels we take to be wrong."""
    labels = [f"c{t}" if targets.ndim == 1 else [f"c{i}" for i in np.flatnonzero(t)] for t in targets]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "flipped.jsonl")
        file.write_text(
            "".join(json.dumps({"text": t, "label": c}) + "\n" for t, c in zip(texts, labels, strict=True))
        )
        report, _ = run_json([PROGRAM, "audit", file, "--json", "--sessions", folder])
    return np.array([issue["row"] - 1 for issue in report["label_issues"]]), report["likely_wrong"]


def timed(work, *arguments):
    """The result, the seconds, and the CPU's seconds."""

    def clocks():
        used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return np.array([time.perf_counter(), sum(each.ru_utime + each.ru_stime for each in used)])

    began = clocks()
    return work(*arguments), *(clocks() - began)


def compare(texts, targets, arguments):
    print(f"{'seed':<6}{'':<16}{'found, %':>9}{'seconds':>9}{'CPU':>8}{'flipped':>9}{'estimated':>11}")
    table = defaultdict(list)

    def note(seed, name, *figures):
        table[name].append(figures)
        show(seed, name, *figures)

    for seed in arguments.seeds:
        noisy, flipped = flip(targets, arguments.share, arguments.noise, seed)
        for peer in arguments.peers:
            rankings, *times = timed(cleanlab, texts, noisy, seed, peer)
            note(seed, f"cleanlab, {peer}", max(found(ranked, flipped) for ranked in rankings), *times)
        (ranked, estimate), *times = timed(command, texts, noisy)
        note(seed, "ours", found(ranked, flipped), *times, len(flipped), estimate)
    for name, rows in table.items():
        show("mean", name, *np.mean(rows, axis=0))


def show(seed, name, share, seconds, cpu, *counts):
    wrong = "{:9.0f}{:11.0f}".format(*counts) if counts else ""
    print(f"{seed:<6}{name:<16}{100 * share:9.1f}{seconds:9.1f}{cpu:8.1f}{wrong}", flush=True)


def shingles(text):
    """As docs/audit.md defines them, written apart from the engine."""
    folded = unicodedata.normalize("NFKD", text.casefold())
    letters = "".join(c for c in folded if not c.isspace() and unicodedata.category(c)[0] not in "PC")
    wide = [ord(c) >= 0x2E80 for c in letters]
    runs = (
        letters[end - 2 : end]
        if wide[end - 1] and wide[end - 2]
        else letters[end - 5 : end]
        if end >= 5
        else ""
        for end in range(2, len(letters) + 1)
    )
    return {*filter(None, runs)} or {*filter(None, [letters])}


def copies(texts, sample=2000):
    """Whether the last texts' near copies are found among all the others, beside comparing every such pair."""
    from sklearn.feature_extraction.text import CountVectorizer

    texts = np.random.default_rng(0).permutation(np.array(sorted(set(texts)), object)).tolist()
    first = len(texts) - min(sample, len(texts) // 2)
    data = from_memory(texts, ["a"] * len(texts))
    splits = Splits(
        np.where(np.arange(len(texts)) < first, Split.TRAIN, Split.TEST).astype(np.uint8), frozenset()
    )
    report, _, seconds = timed(find_copies, data, splits)
    sets = CountVectorizer(analyzer=lambda text: list(shingles(text)), dtype=np.float32).fit_transform(texts)
    sizes, earlier, truth = sets.getnnz(axis=1), sets[:first].T.tocsr(), set()
    for start in range(first, len(texts), 100):
        both = (sets[start : start + 100] @ earlier).toarray()
        nearest = (both / np.maximum(sizes[start : start + 100, None] + sizes[:first] - both, 1)).max(axis=1)
        truth |= {*(start + np.flatnonzero(nearest >= NEAR - 1e-6)).tolist()}
    ours = {row for group in report.overlaps for row in group.rows[1:].tolist()}
    pairs = [(group.rows[0], row) for group in report.near_duplicates for row in group.rows[1:]]
    right = sum(
        (both := sets[a].multiply(sets[b]).nnz) >= (NEAR - 1e-6) * (sizes[a] + sizes[b] - both)
        for a, b in pairs
    )
    print(
        f"overlap: found {len(ours & truth)} of {len(truth)}, and {len(ours - truth)} others; near-duplicates: {right} of {len(pairs)} pairs are near; {seconds:.2f} s of CPU"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="+", metavar="DATA")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--share", type=float, default=0.05)
    parser.add_argument("--noise", choices=("random", "paired"), default="random")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--peers", nargs="*", choices=("chars", "pairs", "plain"), default=["chars"])
    parser.add_argument("--copies", action="store_true")
    arguments = parser.parse_args()
    warm = ["warm é", "warm up", "cold", "cold down"] * 5, np.array([0, 0, 1, 1] * 5)
    cleanlab(*warm, 0), command(*warm)  # Neither pays for imports or compiling in its first seed.
    print(f"{usable_cores()} cores")
    for name in arguments.data:
        print(f"\n{name}")
        texts, targets = read(name, arguments.limit)
        copies(texts) if arguments.copies else compare(texts, targets, arguments)


if __name__ == "__main__":
    main()

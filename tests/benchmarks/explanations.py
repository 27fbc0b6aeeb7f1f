"""How faithful and how quick explanations are.

python tests/benchmarks/explanations.py DATA [--models ngram,cnn] [--limit N] [--set KEY=VALUE]...
python tests/benchmarks/explanations.py --session PATH...

For each test text, the three words ranked highest are deleted, and then three at random. The target is that
the answer's probability falls at least 3 times as far for the first, on average. `ceiling` is the ratio that
would be reached if the first deletion always left a probability of 0.
"""

import argparse
import random
import tempfile
from time import perf_counter, process_time

import numpy as np

import textclf
from textclf.explaining import explain
from textclf.prediction import Predictor
from textclf.sessions import SessionStore
from textclf.sessions.rows import read_predictions
from textclf.settings import MODELS

DELETED = 3
DRAWS = 10  # Random deletions for each text.
TIMED_TEXTS = 30
TARGET = 3


def without(text, words):
    for word in sorted(words, key=lambda word: -word.start):
        text = f"{text[: word.start]} {text[word.end :]}"
    return " ".join(text.split())


def falls(predictor, explanations, choose):
    """The mean probability of the labels explained, and how far it falls without the chosen words."""
    cells = np.arange(len(explanations)), [predictor.labels.index(each.label) for each in explanations]
    before = predictor.predict_proba([each.text for each in explanations])[cells]
    after = predictor.predict_proba([without(each.text, choose(each.words)) for each in explanations])[cells]
    return before.mean(), (before - after).mean()


def measure(session, count, threads):
    predictor, rng = Predictor(session, threads=threads), random.Random(0)
    texts = read_predictions(session, "test", predictor.decision.problem).texts.to_pylist()
    texts = rng.sample(texts, min(count, len(texts)))
    explain(predictor, texts[:1])
    began = process_time()
    explanations = explain(predictor, texts)
    cpu_seconds = process_time() - began
    singles = []
    for text in texts[:TIMED_TEXTS]:
        began = perf_counter()
        explain(predictor, [text])
        singles.append((perf_counter() - began) * 1000)

    def highest(words):
        return sorted(words, key=lambda word: -word.weight)[:DELETED]

    def at_random(words):
        return rng.sample(words, min(DELETED, len(words)))

    before, top = falls(predictor, explanations, highest)
    _, chance = falls(predictor, explanations * DRAWS, at_random)
    words = np.median([len(each.words) for each in explanations])
    print(
        f"{session.manifest.data_name:16.16} {predictor.card.settings.model:12} {len(texts):5} {words:5.0f} {top:6.3f} {chance:7.3f} {top / chance:6.1f} {before / chance:7.1f}"
        f" {np.median(singles):7.1f} {max(singles):8.1f} {len(texts) / cpu_seconds:11.1f}  {'met' if top >= TARGET * chance else 'MISSED'}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="*")
    parser.add_argument("--session", nargs="+", default=[], help="Use these instead of training.")
    parser.add_argument("--models", default=",".join(MODELS))
    parser.add_argument("--limit", type=int)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--texts", type=int, default=200)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    if not (options.data or options.session):
        parser.error("give DATA or --session")
    print(
        "data             model        texts words    top  random  ratio ceiling  one ms  most ms  rows/CPU s"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in options.session:
            measure(SessionStore().open(name), options.texts, options.threads)
        settings = dict(pair.split("=", 1) for pair in options.set)
        for data in options.data:
            for model in options.models.split(","):
                run = textclf.train(data, model=model, limit=options.limit, sessions=folder, **settings)
                measure(SessionStore(folder).open(run.session), options.texts, options.threads)


if __name__ == "__main__":
    main()

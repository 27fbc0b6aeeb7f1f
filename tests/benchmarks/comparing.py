"""How a comparison scales, and how often its tests see a difference where there is none.

python tests/benchmarks/comparing.py
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import textclf
from textclf.analysis.problem import Truth
from textclf.comparing import compare_sessions
from textclf.comparing.curves import Curve
from textclf.comparing.significance import accuracy_gap
from textclf.data.arrays import strings
from textclf.sessions import Session
from textclf.sessions.rows import save_predictions
from textclf_tui.screens.compare.overlay import Line, overlay

sys.path.insert(0, str(Path(__file__).parents[1]))
from engine.comparing.test_significance import answered, f1_gap, made_up

TRIALS = 1000


def cpu_seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def many_rows(rows, classes):
    """Two real sessions, with their test rows replaced by made-up ones."""
    random, names = np.random.default_rng(0), [str(number) for number in range(classes)]
    texts, truth = strings([f"text {row}" for row in range(rows)]), random.integers(classes, size=rows)
    with tempfile.TemporaryDirectory() as root:
        sessions = []
        for _ in range(2):
            training = [f"w{name} {copy}" for copy in range(20) for name in names], names * 20
            session = Session(Path(textclf.train(*training, model="ngram", threads=1, sessions=root)))
            scores = np.eye(classes, dtype=np.float32)[answered(random, truth, classes, 0.8)]
            save_predictions(session.predictions_file("test"), texts, Truth(names, truth), scores)
            sessions.append(session)
        seconds = cpu_seconds(lambda: compare_sessions(sessions).disagreements()[:10])
    print(f"{rows:,} rows, {classes:,} classes: {seconds:.2f} s of CPU")


def long_curves(points=1_000_000):
    steps, random = np.arange(1.0, points + 1), np.random.default_rng(0)
    curves = [Curve(steps, steps**-0.2 + random.random(points) / 10) for _ in "ABCD"]

    def draw(end):
        lines = [
            Line(letter, "$primary", curve.smoothed(0.1))
            for letter, curve in zip("ABCD", curves, strict=True)
        ]
        replace(overlay(lines, "train_loss", "step", (0, end), 76), log=True).draw(76, 20)

    first, later = (cpu_seconds(lambda end=end: draw(end)) * 1000 for end in (points, points / 2))
    print(f"4 curves of {points:,} points: {first:.0f} ms to smooth and draw, {later:.0f} ms to zoom")


def false_alarms(rows, classes, multilabel=False):
    random, alarms = np.random.default_rng(1), []
    for _ in range(TRIALS):
        truth, *runs = columns = made_up(random, rows, classes, multilabel)
        first, second = ((run == truth).reshape(rows, -1).all(axis=1) for run in runs)
        accuracy = accuracy_gap(int((second & ~first).sum()), int((first & ~second).sum()), rows)
        alarms.append([accuracy.p < 0.05, f1_gap(columns, classes).p < 0.05])
    accuracy, f1 = np.mean(alarms, axis=0)
    print(
        f"Equal runs, {rows:,} rows, {classes:,} classes{' (multi-label)' * multilabel}: told apart by accuracy {accuracy:.1%}, by macro-F1 {f1:.1%}"
    )


if __name__ == "__main__":
    many_rows(1_000_000, 4)
    many_rows(50_000, 1000)
    long_curves()
    for case in ((100, 3), (500, 30), (200, 6, True), (15_000, 1000)):
        false_alarms(*case)

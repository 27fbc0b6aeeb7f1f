"""Scores and speed of the recipes and the small networks, each beside the plain loop in the same run.

Every run is a whole command in a process of its own. With --device cuda, each is also run with CUDA graphs,
and the answers and a few steps on the GPU are checked against the CPU's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mean

from measuring import PROGRAM, run_json

from textclf.sessions import SessionStore, Timeline

VECTORS = "glove.6B.50d.top50k.txt.gz"
RECIPE_ACCURACY_ON_REVIEWS = 0.666


@dataclass(frozen=True)
class Case:
    choice: str  # A model or a recipe.
    data: str
    beside: str | None = None  # The recipe whose plain loop is the yardstick.
    vectors: bool = False
    score: str = "accuracy"
    options: tuple = ()

    @property
    def name(self):
        return f"{self.choice}:{self.data}{'+vectors' * self.vectors}"


TOXIC = {"vectors": True, "score": "roc_auc", "options": ("--label", "toxic")}
CASES = [
    Case("news-bilstm", "ag_news", "news-bilstm"),
    Case("bilstm", "ag_news", "news-bilstm"),
    Case("newsgroups-lstm", "newsgroups4", "newsgroups-lstm"),
    Case("toxic-bilstm", "toxic", "toxic-bilstm", **TOXIC),
    Case("sentiment-cnn", "movie_reviews", "sentiment-cnn"),
    Case("cnn", "movie_reviews", "sentiment-cnn"),
    Case("cnn", "movie_reviews", vectors=True),
    Case("bilstm", "newsgroups4"),
    Case("bilstm", "waimai_zh"),
    Case("bilstm", "toxic", **TOXIC),
    Case("lstm", "newsgroups4", "newsgroups-lstm"),
]


def train(case, seed, *pairs):
    kind = "--recipe" if "-" in case.choice else "--model"
    pairs = [*pairs, *given.set, *[f"vectors={given.data / VECTORS}"] * case.vectors]
    command = [PROGRAM, "train", given.data / case.data, kind, case.choice, *case.options, "--seed", seed]
    result, usage = run_json(
        [*command, "--device", given.device, "--json", *(f"--set={pair}" for pair in pairs)]
    )
    return result | {"wall": usage.seconds, "gigabytes": usage.peak / 1e9}


@cache
def plain(recipe):
    [case] = [case for case in CASES if case.choice == recipe]
    command = [
        sys.executable,
        Path(__file__).with_name("plain_loop.py"),
        given.data / case.data,
        *case.options,
    ]
    command += ["--recipe", recipe, "--device", given.device, "--seconds", given.plain_seconds]
    return run_json([*command, *["--vectors", given.data / VECTORS] * case.vectors])[0]


def seconds_to_pass(result, accuracy):
    """Training time until validation accuracy first passes a mark."""
    seconds = 0
    for epoch in Timeline(SessionStore().open(result["session"])).view().epochs:
        seconds += epoch.seconds
        if epoch.validation.accuracy > accuracy:
            return seconds
    return float("inf")


def report(case, *pairs, seeds):
    yardstick = plain(case.beside) if case.beside else None
    results = [train(case, seed, *pairs) for seed in range(seeds)]
    scores = [result["test"][case.score] for result in results]
    rate, wall = (mean(result[key] for result in results) for key in ("rows_per_second", "wall"))
    print(f"{case.name} {' '.join(pairs)} ({results[0]['device']})")
    print(f"  test {case.score} {mean(scores):.4f} ({', '.join(f'{score:.4f}' for score in scores)})")
    print(f"  {rate:,.0f} rows/s; whole command {wall:.1f} s; {max(r['gigabytes'] for r in results):.2f} GB")
    if yardstick:
        plain_rate, plain_seconds = yardstick["rows_per_second"], yardstick["seconds"]
        print(f"  plain {case.beside}: {plain_rate:,.0f} rows/s, {plain_seconds:.0f} s of steps at that rate")
        print(
            f"  {rate / plain_rate:.2f} times its rows/s; the whole command is {wall / plain_seconds:.2f} of its time"
        )
        if case.choice == "cnn":
            seconds = mean(seconds_to_pass(result, RECIPE_ACCURACY_ON_REVIEWS) for result in results)
            print(
                f"  passes 66.6% after {seconds:.2f} s of training, {seconds / plain_seconds:.3f} of its time"
            )
    sys.stdout.flush()


def report_beside_a_busy_process():
    alone = train(CASES[0], 0, "epochs=1")["rows_per_second"]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            beside = train(CASES[0], 0, "epochs=1")["rows_per_second"]
        finally:
            neighbour.kill()
    print(f"{CASES[0].name}: {alone:,.0f} rows/s alone, {beside / alone:.0%} of that beside a busy process")


def check_agreement():
    """With dropout off, both devices take the same steps, so their models should give the same answers."""
    import textclf
    from textclf.data import Source, load

    texts = load(Source(data=("sample",))).texts
    calm = {"dropout": 0, "word_dropout": 0, "embedding_dropout": 0, "precision": "float32", "epochs": 2}
    calm |= {"optimizer": "sgd", "learning_rate": 0.3, "calibrate": False, "metric": "loss"}
    for model in ("lstm", "bilstm", "cnn"):
        on_cpu = textclf.train("sample", model=model, device="cpu", **calm)
        expected = textclf.load(on_cpu).predict_proba(texts)
        gaps = {
            "answers": abs(textclf.load(on_cpu, device=given.device).predict_proba(texts) - expected).max()
        }
        for name, graphs in (("training", False), ("training with graphs", True)):
            result = textclf.train("sample", model=model, device=given.device, cuda_graphs=graphs, **calm)
            gaps[name] = abs(textclf.load(result).predict_proba(texts) - expected).max()
        print(
            f"{model}, largest gap to the CPU: {', '.join(f'{name} {gap:.1e}' for name, gap in gaps.items())}"
        )
        if gaps["answers"] > 1e-5 or max(gaps.values()) > 1e-2:
            sys.exit(f"{given.device} disagrees with the CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ag_news and the other sets")
    parser.add_argument(
        "only", nargs="*", help=f"of {', '.join(case.name for case in CASES)}, agreement, neighbour"
    )
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set", action="append", default=[], help="such as precision=float32")
    parser.add_argument(
        "--plain-seconds", type=float, default=30, help="how long each plain loop is timed for"
    )
    given = parser.parse_args()
    on_cuda = given.device.startswith("cuda")
    with tempfile.TemporaryDirectory() as os.environ["TEXTCLF_SESSIONS"]:
        if "agreement" in given.only or (given.device != "cpu" and not given.only):
            check_agreement()
        for case in CASES:
            if case.name in given.only or not given.only:
                report(case, seeds=given.seeds)
                if on_cuda:
                    report(case, "cuda_graphs=true", seeds=1)
        if "neighbour" in given.only or (given.device == "cpu" and not given.only):
            report_beside_a_busy_process()

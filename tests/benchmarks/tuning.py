"""Whether `tune` keeps to its budget and to the default model's score, and what it gains, as whole commands.

python tests/benchmarks/tuning.py DATA... [--budgets 20s 5m] [--repeat] [-- OPTIONS FOR BOTH COMMANDS]

Each search starts with no cached embeddings. The exit status is 1 if any target is missed.
"""

import argparse
import os
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import run_json, without_cached_embeddings

TOLERANCE = 0.1


def command(folder, *arguments):
    """Its JSON, and its seconds from start to exit."""
    line = [sys.executable, "-m", "textclf_tui", *arguments, "--sessions", f"{folder}/sessions", "--json"]
    result, usage = run_json(line, environment=without_cached_embeddings(folder))
    return result, usage.seconds


def measure(data, budget, options, repeat):
    with tempfile.TemporaryDirectory() as folder:
        default, _ = command(folder, "train", data, *options)
        tuned, seconds = command(folder, "tune", data, "--budget", budget, *options)
        search = tuned["tuning"]
        again = command(folder, *shlex.split(search["command"])[1:])[0] if repeat else None
    metric, share = search["metric"], seconds / search["budget"]

    def gain(split):
        if not tuned[split]:
            return "none"
        before, after = default[split][metric], tuned[split][metric]
        return f"{before:.2%} to {after:.2%} ({100 * (after - before):+.2f})"

    checks = {
        "within 10% of the budget": abs(share - 1) <= TOLERANCE,
        "not below the default": tuned["validation"][metric] >= default["validation"][metric],
    }
    if again:
        checks["repeated by its command"] = again["validation"][metric] == tuned["validation"][metric]
    spent = Counter()
    for trial in search["trials"]:
        spent[trial["model"]] += trial["seconds"]
    winner = search["trials"][0]
    print(
        f"{Path(data).name}, {budget}: {seconds:.1f} s ({share:.1%}), {len(search['trials'])} trials, load {os.getloadavg()[0]:.1f}"
    )
    print(f"  seconds by model: {', '.join(f'{model} {total:.1f}' for model, total in spent.items())}")
    print(f"  winner: {winner['model']} {winner['settings']}")
    print(f"  {metric}: validation {gain('validation')}, test {gain('test')}")
    print("  " + "; ".join(f"{name}: {'yes' if met else 'NO'}" for name, met in checks.items()), flush=True)
    return all(checks.values())


def main():
    own, options = sys.argv[1:], []
    if "--" in own:
        own, options = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--budgets", nargs="+", default=["20s", "1m"])
    parser.add_argument("--repeat", action="store_true", help="Also run the command that repeats the winner.")
    asked = parser.parse_args(own)
    met = [measure(data, budget, options, asked.repeat) for data in asked.data for budget in asked.budgets]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()

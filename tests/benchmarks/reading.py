"""Time and memory of reading a large CSV, beside a bare pyarrow.csv.read_csv.

    python tests/benchmarks/reading.py [--rows 1000000]

Each figure comes from a fresh process and includes importing the reader.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROW_BYTES = 250
MEASURE = """
import json, sys, time
path = sys.argv[1]
started = time.perf_counter()
{statement}
seconds = time.perf_counter() - started
import resource
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([seconds, peak]))
"""
STATEMENTS = {
    "bare pyarrow": "import pyarrow.csv; pyarrow.csv.read_csv(path)",
    "first rows": "from textclf.data import Source, preview; preview(Source(data=(path,)))",
    "full read": "from textclf.data import Source, load; load(Source(data=(path,)))",
    "read and split": "from textclf.data import Source, load, make_splits; "
    "make_splits(load(Source(data=(path,))))",
    "stream": "from textclf.data import Source, stream_rows; "
    "sum(len(batch.texts) for batch in stream_rows(Source(data=(path,))))",
}


def write_csv(path, rows):
    """Distinct texts of about ROW_BYTES; most need quoting, and some hold quotes or accents."""
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(20_000)]
    words += [f"{word}," for word in words[:800]] + [f'"{word}"' for word in words[:40]] + ["café"] * 20
    halves = [" ".join(rng.choices(words, k=40))[: ROW_BYTES // 2 - 11] for _ in range(20_000)]
    labels = ["billing", "delivery", "login", "returns", "feedback"]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for row in range(rows):
            writer.writerow([f"{rng.choice(halves)} {rng.choice(halves)} {row:07}", rng.choice(labels)])


def measure(statement, path):
    command = [sys.executable, "-P", "-c", MEASURE.format(statement=statement), str(path)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        full, tenth = Path(folder, "full.csv"), Path(folder, "tenth.csv")
        write_csv(full, rows)
        write_csv(tenth, rows // 10)
        size = full.stat().st_size
        results = {name: measure(statement, full) for name, statement in STATEMENTS.items()}
        results["a tenth of the rows"] = measure(STATEMENTS["full read"], tenth)

    print(f"{rows:,} rows, {size / 1e6:.0f} MB")
    for name, (seconds, peak) in results.items():
        print(f"{name:<22}{seconds:6.2f} s{peak / 1e6:7.0f} MB")
    seconds, peak = results["full read"]
    print(f"first rows: {results['first rows'][0]:.2f} s (goal: under 2 s)")
    print(f"full read: {seconds:.2f} s (goal: under {3 * results['bare pyarrow'][0] + 2:.2f} s)")
    print(f"peak memory: {peak / size:.1f} times the file (goal: under 4)")
    growth = seconds / results["a tenth of the rows"][0]
    print(f"ten times the rows: {growth:.1f} times as long (goal: 10 or less)")


if __name__ == "__main__":
    main()

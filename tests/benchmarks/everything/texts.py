"""Labelled English of any size, spliced from the docstrings of installed packages. The label is the package.

Runs of words are joined at random, some from another package, and a few words are replaced by compounds that
follow Zipf's law. So rows are distinct, the task is not trivial, and the vocabulary never stops growing.
"""

import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

PACKAGES = ("networkx", "numpy", "pandas", "scipy", "sklearn", "sympy", "torch", "transformers")
SEARCHED = "matrix"
BLOCK_ROWS = 1000
RUN_WORDS = 5
FOREIGN_RUNS = 0.15
COINED_WORDS = 0.02
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_SENTENCE = re.compile(r"\b[A-Z][a-z]*(?:,?\s{1,13}[\w'()-]+){5,60}\.(?=\s)")


def sentences_of(package):
    found = set()
    for file in Path(find_spec(package).origin).parent.rglob("*.py"):
        for docstring in _DOCSTRING.findall(file.read_text("utf-8", "replace")):
            found.update(" ".join(sentence.split()) for sentence in _SENTENCE.findall(docstring))
    return sorted(found)


def read_corpus(file):
    if not file.exists():
        file.write_text(json.dumps({package: sentences_of(package) for package in PACKAGES}))
    return json.loads(file.read_text())


class Writer:
    def __init__(self, corpus, mean_words):
        streams = [" ".join(corpus[package]).split() for package in PACKAGES]
        self.words = pa.array([word for stream in streams for word in stream])
        self.sizes = np.array([len(stream) for stream in streams])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.stems = pc.unique(self.words.filter(pc.match_substring_regex(self.words, "^[a-z]{3,7}$")))
        self.mean_words = mean_words

    def block(self, seed):
        random = np.random.default_rng([seed, self.mean_words])
        labels = random.integers(len(PACKAGES), size=BLOCK_ROWS)
        lengths = np.maximum(random.gamma(6, self.mean_words / 6, BLOCK_ROWS).round(), RUN_WORDS + 2)
        offsets = np.cumsum([0, *lengths]).astype(np.int32)
        runs = np.ceil(lengths / RUN_WORDS).astype(int)
        sources = np.repeat(labels, runs)
        foreign = random.random(len(sources)) < FOREIGN_RUNS
        sources[foreign] = random.integers(len(PACKAGES), size=foreign.sum())
        firsts = self.starts[sources] + random.integers(self.sizes[sources] - RUN_WORDS)
        row = np.repeat(np.arange(BLOCK_ROWS), np.diff(offsets))
        run, within = np.divmod(np.arange(len(row)) - offsets[row], RUN_WORDS)
        words = self.words.take(firsts[(np.cumsum(runs) - runs)[row] + run] + within)
        coined = random.random(len(words)) < COINED_WORDS
        words = pc.replace_with_mask(words, pa.array(coined), self._compounds(random, coined.sum()))
        texts = pc.binary_join(pa.ListArray.from_arrays(offsets, words), " ")
        return pa.table({"text": texts, "label": pa.array(PACKAGES).take(labels)})

    def _compounds(self, random, count):
        ranks = (len(self.stems) ** (2 * random.random(count))).astype(int)
        return pc.binary_join_element_wise(*map(self.stems.take, np.divmod(ranks, len(self.stems))), "")


def write(file, rows, mean_words):
    """The facts that cells are checked against go beside it, last, so that they mark a whole file."""
    writer, matches = Writer(read_corpus(file.with_name("corpus.json")), mean_words), 0
    unseen = writer.block(0)
    with pyarrow.csv.CSVWriter(file, unseen.schema) as output:
        for start in range(0, rows, BLOCK_ROWS):
            block = writer.block(start + 1).slice(0, rows - start)
            matches += pc.sum(pc.match_substring(block["text"], SEARCHED, ignore_case=True)).as_py()
            output.write(block)
    prompts = sorted(unseen["text"].to_pylist(), key=lambda text: abs(len(text.split()) - mean_words))[:2]
    facts = {"labels": PACKAGES, "searched": SEARCHED, "matches": matches, "prompts": prompts}
    file.with_suffix(".json").write_text(json.dumps(facts))


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:]))

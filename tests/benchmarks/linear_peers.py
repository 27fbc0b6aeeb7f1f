"""fastText and scikit-learn, set up as a careful user would, for linear.py.

Run alone, this is the fastText script that the train command is timed against:

    python tests/benchmarks/linear_peers.py TRAIN.csv.gz TEST.csv.gz MODEL.bin THREADS
"""

import csv
import gzip
import re
import sys
import tempfile

import fasttext
import numpy as np

FASTTEXT_QUICK = {"dim": 10, "lr": 0.25, "epoch": 5}
FASTTEXT_LONG = {"dim": 50, "lr": 1.0, "epoch": 25}
SPACED, UNSPACED = re.compile(r"\w+|\S"), re.compile(r"\S")


def is_chinese(texts):
    sample = "".join(texts[:200])
    return len(re.findall("[\u4e00-\u9fff]", sample)) > len(sample) / 2


class FastText:
    def __init__(self, settings, threads):
        self.settings = settings | {"wordNgrams": 2, "thread": threads, "verbose": 0}

    def fit(self, texts, targets):
        self.token, self.multilabel = UNSPACED if is_chinese(texts) else SPACED, targets.ndim == 2
        if self.multilabel:
            self.classes, marks = targets.shape[1], [""] * len(texts)
            for row, label in np.argwhere(targets).tolist():
                marks[row] += f"__label__{label} "
            marks = [mark or f"__label__{self.classes} " for mark in marks]  # It skips a row with no label.
        else:
            marks = [f"__label__{label} " for label in targets.tolist()]
        lines = self.prepare(texts)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            order = np.random.default_rng(0).permutation(len(texts)).tolist()  # It learns in file order.
            file.writelines(f"{marks[row]}{lines[row]}\n" for row in order)
            file.flush()
            loss = "ova" if self.multilabel else "softmax"
            self.model = fasttext.train_supervised(file.name, loss=loss, **self.settings)
        return self

    def prepare(self, texts):
        return [" ".join(self.token.findall(text.lower())) for text in texts]

    def predict(self, texts):
        options = {"k": -1, "threshold": 0.5} if self.multilabel else {}
        return self.model.predict(self.prepare(texts), **options)[0]

    def answers(self, texts):
        return np.array([int(labels[0].removeprefix("__label__")) for labels in self.predict(texts)])

    def scores(self, texts):
        scores = np.zeros((len(texts), self.classes + 1))
        for row, labels, values in zip(scores, *self.model.predict(self.prepare(texts), k=-1), strict=True):
            row[[int(label.removeprefix("__label__")) for label in labels]] = values
        return scores[:, :-1]


class ScikitLearn:
    """Sublinear TF-IDF of word 1-2-grams and in-word character 2-5-grams, and a LinearSVC."""

    def __init__(self, cost):
        self.cost = cost

    def fit(self, texts, targets):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.pipeline import make_pipeline, make_union
        from sklearn.svm import LinearSVC

        shortest = 1 if is_chinese(texts) else 2
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(shortest, 5), sublinear_tf=True)
        machine = LinearSVC(C=self.cost, random_state=0)
        classifier = OneVsRestClassifier(machine) if targets.ndim == 2 else machine
        pipeline = make_pipeline(make_union(words, characters), classifier).fit(texts, targets)
        self.answers, self.scores = pipeline.predict, pipeline.decision_function
        return self


def read_csv(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def main(train, test, output, threads):
    (texts, labels), (test_texts, test_labels) = read_csv(train), read_csv(test)
    names, targets = np.unique(labels, return_inverse=True)
    peer = FastText(FASTTEXT_QUICK, int(threads)).fit(texts, targets)
    peer.model.save_model(output)
    print((names[peer.answers(test_texts)] == test_labels).mean())


if __name__ == "__main__":
    main(*sys.argv[1:])

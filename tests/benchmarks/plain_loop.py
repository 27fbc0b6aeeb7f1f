"""The four recipes as a tutorial writes them: the yardstick for the tuned loop.

Float32, a dense optimiser, a DataLoader and padding to the longest allowed length, except that the toxic
recipe packs batches of like length and the CNN takes a row at a time. The news recipe tokenises in the loop.
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence
from torch.utils.data import DataLoader

from textclf.data import Source, Split, load, make_splits
from textclf.data.arrays import to_arrow
from textclf.settings import choose_settings
from textclf.text.tokenizer import Tokenizer
from textclf.text.vectors import read_vectors


class NewsNetwork(nn.Module):
    def __init__(self, embedding, classes):
        super().__init__()
        self.embedding = embedding
        self.lstm = nn.LSTM(128, 64, num_layers=2, bidirectional=True, dropout=0.3, batch_first=True)
        self.head = nn.Sequential(
            nn.Linear(128, 64), nn.BatchNorm1d(64), nn.ReLU(), nn.Dropout(0.3), nn.Linear(64, classes)
        )

    def forward(self, ids, lengths):
        return self.head(self.lstm(self.embedding(ids))[0].mean(dim=1))


class ToxicNetwork(nn.Module):
    def __init__(self, embedding, classes):
        super().__init__()
        self.embedding = embedding
        self.lstm = nn.LSTM(embedding.embedding_dim, 25, bidirectional=True, batch_first=True)
        self.head = nn.Linear(50, 1)

    def forward(self, ids, lengths):
        packed = pack_padded_sequence(self.embedding(ids), lengths, batch_first=True, enforce_sorted=False)
        _, (finals, _) = self.lstm(packed)
        return self.head(torch.cat([finals[0], finals[1]], dim=1))


class SentimentNetwork(nn.Module):
    def __init__(self, embedding, classes):
        super().__init__()
        self.embedding = embedding
        self.convolution = nn.Conv1d(10, 10, 3, padding=1)
        self.head = nn.Linear(10, classes)

    def forward(self, ids, lengths):
        return self.head(self.convolution(self.embedding(ids).transpose(1, 2)).relu().mean(dim=2))


class NewsgroupsNetwork(nn.Module):
    def __init__(self, embedding, classes):
        super().__init__()
        self.embedding = embedding
        self.lstm = nn.LSTM(32, 100, batch_first=True)
        self.head = nn.Linear(100, classes)

    def forward(self, ids, lengths):
        return self.head(self.lstm(self.embedding(ids))[1][0][-1])


NETWORKS = {
    "news-bilstm": NewsNetwork,
    "toxic-bilstm": ToxicNetwork,
    "sentiment-cnn": SentimentNetwork,
    "newsgroups-lstm": NewsgroupsNetwork,
}


def make_loader(settings, texts, labels):
    """Returns the batches, and the embedding that their ids refer to."""
    tokenizer = Tokenizer.from_settings(settings)
    tokens = tokenizer.tokenise(texts)
    words = [[tokens.words[i] for i in tokens.rows.values[a:b]] for a, b in pairwise(tokens.rows.offsets)]
    if settings.vectors:
        vectors = read_vectors(Path(settings.vectors), "", tokenizer.normalise)
        vocabulary, table = vectors.words, torch.from_numpy(vectors.table).float()
        embedding = nn.Embedding.from_pretrained(torch.cat([torch.zeros_like(table[:2]), table]))
    else:
        counts = Counter(word for row in words for word in row)
        vocabulary = [
            word for word, _ in counts.most_common(settings.vocabulary - 2 if settings.vocabulary else None)
        ]
        embedding = nn.Embedding(len(vocabulary) + 2, settings.embedding_size)
    index = {word: number for number, word in enumerate(vocabulary, 2)}

    def as_ids(row):
        ids, most = (
            [index.get(word, 1) for word in row] + [1] * (settings.end_token or not row),
            settings.max_tokens,
        )
        if most and settings.keep == "last":
            return torch.tensor(([0] * most + ids)[-most:])
        return torch.tensor((ids + [0] * most)[: most or None])

    in_the_loop = settings.recipe == "news-bilstm"
    rows = texts.to_pylist() if in_the_loop else [as_ids(row) for row in words]

    def collate(batch):
        ids = [as_ids(re.findall(r"\w+", row.lower())) if in_the_loop else row for row, _ in batch]
        return (
            pad_sequence(ids, batch_first=True),
            list(map(len, ids)),
            torch.tensor([label for _, label in batch]),
        )

    pairs, size = list(zip(rows, labels, strict=True)), settings.batch_size
    if settings.recipe != "toxic-bilstm":
        return DataLoader(pairs, size, shuffle=True, collate_fn=collate), embedding
    by_length = sorted(range(len(rows)), key=lambda row: len(rows[row]))
    batches = [by_length[start : start + size] for start in range(0, len(rows), size)]
    random.Random(0).shuffle(batches)
    return DataLoader(pairs, batch_sampler=batches, collate_fn=collate), embedding


def time_plain_loop(source, settings, device, seconds):
    """Rows a second over at most `seconds` of steps, and what all the recipe's epochs take at that rate."""
    dataset = load(source)
    rows = make_splits(dataset, validation=settings.validation_share, test=settings.test_share).rows(
        Split.TRAIN
    )
    loader, embedding = make_loader(
        settings, dataset.texts.take(to_arrow(rows)), dataset.targets[rows].tolist()
    )
    network = NETWORKS[settings.recipe](embedding, len(dataset.labels)).to(device)
    rule = torch.optim.SGD if settings.optimizer == "sgd" else torch.optim.Adam
    optimiser = rule(network.parameters(), lr=settings.learning_rate)
    done, began = 0, None
    for step, (ids, lengths, labels) in enumerate(batch for _ in range(settings.epochs) for batch in loader):
        optimiser.zero_grad()
        logits, labels = network(ids.to(device), lengths), labels.to(device)
        if logits.shape[1] == 1:
            loss = nn.functional.binary_cross_entropy_with_logits(logits[:, 0], labels.float())
        else:
            loss = nn.functional.cross_entropy(logits, labels)
        loss.backward()
        optimiser.step()
        loss.item()
        if step < 3:  # Its start-up is not held against it.
            began = time.perf_counter()
            continue
        done += len(labels)
        if time.perf_counter() - began > seconds:
            break
    rate = done / (time.perf_counter() - began)
    return {"rows_per_second": rate, "seconds": len(rows) * settings.epochs / rate}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--recipe", required=True, choices=NETWORKS)
    parser.add_argument("--label", action="append", default=[])
    parser.add_argument("--vectors")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seconds", type=float, default=30)
    given = parser.parse_args()
    chosen = choose_settings({"recipe": given.recipe, "vectors": given.vectors})
    data = Source(data=(given.data,), options={"label": given.label})
    print(json.dumps(time_plain_loop(data, chosen, given.device, given.seconds)))

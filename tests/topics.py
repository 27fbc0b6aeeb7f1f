"""Small made-up data for tests that train."""

import csv
import random

TOPICS = {
    "billing": "invoice charged refund payment card fee receipt price",
    "delivery": "parcel courier tracking late box depot shipped address",
    "login": "password account locked reset code sign email username",
}
FILLER = ["the", "my", "is", "was", "a", "please", "about", "today", "again", "still", "not", "with", "it"]


def topic_rows(count=240, topics=tuple(TOPICS), seed=0):
    """Texts that a small model learns in a few epochs: three telling words among filler."""
    rng = random.Random(seed)
    rows = []
    for index in range(count):
        label = topics[index % len(topics)]
        words = rng.choices(TOPICS[label].split(), k=3) + rng.choices(FILLER, k=rng.randint(1, 9))
        rng.shuffle(words)
        rows.append((" ".join(words), label))
    return rows


def write_rows(path, rows, header=("text", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def save_tiny_encoder(folder, width=32):
    """A folder with a two-layer BERT of random weights that knows the words above."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLER, *" ".join(TOPICS.values()).split()]
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    sizes = {
        "hidden_size": width,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 2 * width,
    }
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = BertConfig(vocab_size=len(words), max_position_embeddings=64, initializer_range=0.1, **sizes)
        BertModel(config).save_pretrained(folder)
    return folder

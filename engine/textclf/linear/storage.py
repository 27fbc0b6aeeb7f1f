"""A linear model's files. Weights keep their upper 16 bits, and a very large model only its largest."""

import numpy as np
from safetensors.numpy import load, save

from textclf.linear.solver import Singles, in_bands
from textclf.linear.vocabulary import Vocabulary
from textclf.linear.weighting import Weighting
from textclf.sessions.checkpoint import Assets, Weights
from textclf.text.tokenizer import Tokenizer

TOKENIZER_FILE = "tokenizer-rules.json"
FEATURES_FILE = "features.safetensors"
MOST_SAVED_WEIGHTS = 2**24
_SAMPLED_WEIGHTS = 100_000


def pack_features(tokenizer: Tokenizer, vocabulary: Vocabulary, weighting: Weighting) -> Assets:
    arrays = {
        "keys": vocabulary.keys,
        "sizes": vocabulary.sizes,
        "spelling": np.array([vocabulary.common_words, vocabulary.longest_piece]),
        "squared_scales": weighting.squared_scales,
        "squared_unknown": weighting.squared_unknown,
    }
    return {TOKENIZER_FILE: tokenizer.model_dump_json().encode(), FEATURES_FILE: save(arrays)}


def unpack_features(assets: Assets) -> tuple[Tokenizer, Vocabulary, Weighting]:
    arrays = load(assets[FEATURES_FILE])
    vocabulary = Vocabulary(arrays["keys"], arrays["sizes"], *arrays["spelling"].tolist())
    weighting = Weighting(arrays["squared_scales"], arrays["squared_unknown"])
    if not len(vocabulary.keys) == len(weighting.squared_scales) == vocabulary.sizes.sum():
        raise ValueError("its features and their scales differ in number")  # The kernels check no index.
    return Tokenizer.model_validate_json(assets[TOKENIZER_FILE]), vocabulary, weighting


def pack_tables(tables: Singles, dense_columns: int) -> Weights:
    """The dense block's few weights are kept exactly. The work goes band by band, to need little memory."""
    dense, sparse = tables[:, :dense_columns].copy(), tables[:, dense_columns:]
    if sparse.size <= MOST_SAVED_WEIGHTS:
        return {"dense": dense, "sparse": np.concatenate([_halved(band) for band in sparse], axis=None)}
    sample = np.abs(sparse.flat[np.random.default_rng(0).integers(sparse.size, size=_SAMPLED_WEIGHTS)])
    least = np.quantile(sample, 1 - MOST_SAVED_WEIGHTS / sparse.size)
    masks, values = [], []
    for band in sparse:
        kept = np.abs(band.ravel()) > least
        masks.append(np.packbits(kept))
        values.append(_halved(band.ravel().compress(kept)))
    return {"dense": dense, "sparse": np.concatenate(values), "kept": np.stack(masks)}


def unpack_tables(weights: Weights, dense_columns: int, features: int, classes: int) -> Singles:
    tables = in_bands(dense_columns + features, classes)
    tables[:, :dense_columns] = weights["dense"]
    sparse, values = tables[:, dense_columns:].view(np.uint32), weights["sparse"]
    if "kept" not in weights:
        np.left_shift(values.reshape(sparse.shape), 16, out=sparse, dtype=np.uint32)
        return tables
    for band, mask in zip(sparse, weights["kept"], strict=True):
        places = np.flatnonzero(np.unpackbits(mask, count=band.size).view(bool))
        band.ravel()[places], values = values[: len(places)].astype(np.uint32) << 16, values[len(places) :]
    return tables


def _halved(values: Singles) -> np.typing.NDArray[np.uint16]:
    rounded = values.view(np.uint32) + np.uint32(0x8000)
    rounded >>= 16
    return rounded.astype(np.uint16)

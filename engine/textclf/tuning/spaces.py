"""The settings that are searched. Ranges lie around the defaults, which already follow the data.

Settings that seldom help are left out: each is one more way to beat a small validation split by luck.
"""

from collections.abc import Mapping
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from textclf.settings import MODELS

Values = dict[str, Any]
Space = dict[str, BaseDistribution]


def space_around(defaults: Mapping[str, Any]) -> Space:
    """`defaults` are all of a model's settings, as its first trial decided them."""
    traits = MODELS[defaults["model"]].traits

    def within(factor: float, name: str) -> Space:
        value = defaults[name]
        return {name: FloatDistribution(value / factor, value * factor, log=True)} if value else {}

    def among(name: str, *choices: Any) -> Space:
        return {name: CategoricalDistribution(tuple(dict.fromkeys((defaults[name], *choices))))}

    space = among("class_weights", True, False)
    if "n-grams" in traits:
        space |= within(10, "cost") | among("char_ngrams", 4, 6)
        return space | (within(4, "encoder_weight") if "encoder" in traits else among("digits", "zero"))
    epochs, batch = defaults["epochs"], defaults["batch_size"]
    space |= within(3, "learning_rate") | among("batch_size", max(batch // 2, 1))
    space["epochs"] = IntDistribution(max(epochs * 2 // 3, 1), epochs * 2)
    if "words" in traits:
        width = defaults["hidden_size"]
        space |= within(3, "embedding_rate") | among("hidden_size", width * 2)
        space |= among("pooling", "max", "attention", "mixed")
        space |= among("dropout", 0.1, 0.5) | among("word_dropout", 0.1, 0.3, 0.4)
    return space


def first_moves(defaults: Mapping[str, Any]) -> list[Values]:
    """Single changes that often help. They come before Optuna's own, which start at random."""
    traits = MODELS[defaults["model"]].traits
    balanced: Values = {"class_weights": True}
    if "n-grams" not in traits:
        rate = defaults["learning_rate"]
        return [{"learning_rate": rate * 2}, {"epochs": defaults["epochs"] * 2}, {"learning_rate": rate / 2}]
    moves = [{"cost": defaults["cost"] / 3}, balanced, {"cost": defaults["cost"] * 3}]
    if "encoder" in traits:
        weight = defaults["encoder_weight"]
        return [{"encoder_weight": weight * 2}, *moves, {"encoder_weight": weight / 2}]
    return moves

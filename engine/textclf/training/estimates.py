"""Roughly how long a run will take on this data and machine, from its size and two short timings."""

import json
import time
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

import numpy as np
import pyarrow.compute as pc

from textclf.data import Dataset, Split
from textclf.data.arrays import Strings, to_arrow
from textclf.encoders.locating import choose_encoder, encoder_at_hand
from textclf.models.defaults import DataProfile, fine_tuning
from textclf.settings import MODELS, Settings
from textclf.text.tokenizer import Tokenizer
from textclf.training.cpu import shard_threads

SAMPLE_ROWS = 300
PIECES_A_WORD = 1.2
# In units of the time that `_unit_seconds` measures, which stands for the speed of one core.
UNITS_TO_START = {"n-grams": 250, "words": 900, "encoder": 2500}
UNITS_A_STEP = {"words": 0.25, "encoder": 12}
UNITS_A_TOKEN = 1.6e-4
UNITS_A_TOKEN_AND_CLASS = 1.5e-5
# The share of a bare matrix product's speed that a whole network reaches.
EFFICIENCY = {"words": 0.3, "encoder": 0.55, "frozen encoder": 0.8}


def estimate_seconds(dataset: Dataset, settings: Settings) -> float:
    """Without downloads, caches or early stopping. It can be out by a factor of two."""
    traits, classes = MODELS[settings.model].traits, len(dataset.labels)
    given = dataset.labelled & (dataset.origin == Split.TRAIN)
    rows = max(int(given.sum() * (1 - settings.validation_share)), 1)
    sample = dataset.texts.take(to_arrow(np.linspace(0, len(dataset) - 1, SAMPLE_ROWS).astype(np.int64)))
    sample = pc.utf8_slice_codeunits(sample, 0, 20_000)
    lengths = np.resize(Tokenizer.from_settings(settings).tokenise(sample).rows.lengths, rows)
    kind = next(kind for kind in ("encoder", "words", "n-grams") if kind in traits)
    seconds = UNITS_TO_START[kind] * _unit_seconds()
    if "n-grams" in traits:
        units = lengths.sum() * (UNITS_A_TOKEN + UNITS_A_TOKEN_AND_CLASS * classes)
        seconds += units * _unit_seconds() / shard_threads(settings.threads)
    if kind == "n-grams":
        return float(seconds)
    if kind == "words":
        defaults = resolve_name(MODELS[settings.model].defaults)(settings, DataProfile(lengths, classes))
        settings = settings.with_defaults(defaults)
        weights = _body_weights(settings)
    else:
        layers, width = _encoder_shape(settings, sample, "fine-tuning" in traits)
        settings = settings.with_defaults(fine_tuning(rows, classes, width))
        weights, lengths = 12 * layers * width**2, lengths * PIECES_A_WORD + 2
    tokens = float(lengths.clip(max=settings.max_tokens or np.inf).sum())
    trains = "torch" in traits
    speed = EFFICIENCY[kind if trains else "frozen encoder"] * _products_a_second(
        settings.device, settings.precision if trains else "float32", shard_threads(settings.threads)
    )
    if not trains:
        return float(seconds + tokens * len(dataset) / rows * weights / speed)
    steps = rows / settings.batch_size
    # A backward pass costs two forward ones.
    return float(
        seconds
        + settings.epochs * (3 * tokens * weights / speed + steps * UNITS_A_STEP[kind] * _unit_seconds())
    )


def _body_weights(settings: Settings) -> int:
    import torch

    with torch.device("meta"):
        return sum(
            weight.numel() for weight in resolve_name(MODELS[settings.model].body)(settings).parameters()
        )


def _encoder_shape(settings: Settings, sample: Strings, fine_tunes: bool) -> tuple[int, int]:
    """Layers and width, guessed from the name until the encoder has been downloaded."""
    reference = choose_encoder(settings, sample, fine_tuning=fine_tunes)
    folder = encoder_at_hand(reference)
    config = json.loads((folder / "config.json").read_bytes()) if folder else {}
    layers = config.get("num_hidden_layers") or config.get("n_layers") or (6 if "-L6-" in reference else 12)
    return layers, config.get("hidden_size") or config.get("dim") or (384 if "MiniLM" in reference else 768)


@cache
def _unit_seconds() -> float:
    return _fastest(lambda: sum(number * number for number in range(70_000)))


@cache
def _products_a_second(device_name: str, precision: str, threads: int) -> float:
    import torch

    from textclf.training.crew import crew_for
    from textclf.training.devices import choose_device, uses_bfloat16

    device = choose_device(device_name)
    size = 384 if device.type == "cpu" else 2048
    matrix = torch.ones(
        size, size, device=device, dtype=torch.bfloat16 if uses_bfloat16(device, precision) else None
    )
    with crew_for(device, threads) as crew:
        return crew.size * size**3 / _fastest(lambda: (matrix @ matrix)[0, 0].item())


def _fastest(work: Callable[[], object]) -> float:
    times = []
    for _ in range(8):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)

"""Texts as a model would see them under given settings, before any training."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from textclf.browsing.lengths import Lengths
from textclf.browsing.pieces import Pieces
from textclf.browsing.scanning import Sample
from textclf.data import Dataset
from textclf.data.arrays import Indices
from textclf.settings import MODELS, Settings
from textclf.text.pipeline import TextPipeline, TokenView, fit_text

SAMPLE_BYTES = 16 * 2**20
VIEWED_CHARACTERS = 20_000
ENCODER_SAMPLE_BYTES = 2 * 2**20  # Its tokeniser is much the slower.
# What a model reads. For n-grams the words are shown, and likewise for an encoder until it is downloaded.
Unit = Literal["words", "n-grams", "encoder"]
_A_WORD_MODEL = next(name for name, kind in MODELS.items() if "words" in kind.traits)


@dataclass(frozen=True)
class SeenText:
    tokens: list[TokenView]
    whole: bool  # False where only the kept end of a very long text was tokenised.


@dataclass(frozen=True)
class ModelView:
    pipeline: TextPipeline | Pieces
    lengths: Lengths
    rows: int  # That the vocabulary and lengths come from.
    population: int
    ignores_vectors: bool  # Pretrained vectors would make more words known.
    unit: Unit

    @staticmethod
    def of(
        dataset: Dataset, training_rows: Indices, settings: Settings, encoder: Path | None = None
    ) -> "ModelView":
        """`encoder` is the folder of the one that the model fine-tunes."""
        rows = training_rows if len(training_rows) else np.arange(len(dataset))
        unit = next(unit for unit in get_args(Unit) if unit in MODELS[settings.model].traits)
        if encoder and (encoder / "tokenizer.json").exists():
            pieces, sample = (
                Pieces(encoder / "tokenizer.json", settings),
                Sample.of(dataset, rows, ENCODER_SAMPLE_BYTES),
            )
            lengths = Lengths.of(pieces.lengths(sample.texts), pieces.max_tokens)
            return ModelView(pieces, lengths, len(sample.rows), len(rows), False, unit)
        sample = Sample.of(dataset, rows, SAMPLE_BYTES)
        fitted = fit_text(sample.texts, _in_words(settings, unit), len(dataset.labels))
        lengths = Lengths.of(fitted.lengths, fitted.pipeline.max_tokens)
        return ModelView(fitted.pipeline, lengths, len(sample.rows), len(rows), bool(settings.vectors), unit)

    @property
    def awaits_encoder(self) -> bool:
        return self.unit == "encoder" and not isinstance(self.pipeline, Pieces)

    def see(self, text: str) -> SeenText:
        part = text[-VIEWED_CHARACTERS:] if self.pipeline.keep_last else text[:VIEWED_CHARACTERS]
        tokens = self.pipeline.view(part)
        if self.awaits_encoder:  # It spells any word from pieces.
            tokens = [replace(token, known=True) for token in tokens]
        return SeenText(tokens, len(part) == len(text))


def _in_words(settings: Settings, unit: Unit) -> Settings:
    """The settings under which the word pipeline comes closest to how the model reads."""
    if unit == "words":
        return settings.model_copy(update={"freeze_vectors": False})
    every_word = {"model": _A_WORD_MODEL, "vocabulary": 0, "min_count": 1}
    if unit == "n-grams":
        return settings.model_copy(update=every_word | {"max_tokens": 0})
    return settings.model_copy(update=every_word | {"max_tokens": settings.max_tokens, "lowercase": False})

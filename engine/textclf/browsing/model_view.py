"""Texts as a model would see them under given settings, before any training."""

from dataclasses import dataclass

import numpy as np

from textclf.browsing.lengths import Lengths
from textclf.browsing.scanning import Sample
from textclf.data import Dataset
from textclf.data.arrays import Indices
from textclf.settings import DEFAULT_MODEL, MODELS, Settings
from textclf.text.pipeline import TextPipeline, TokenView, fit_text

SAMPLE_BYTES = 16 * 2**20
VIEWED_CHARACTERS = 20_000


@dataclass(frozen=True)
class SeenText:
    tokens: list[TokenView]
    whole: bool  # False where only the kept end of a very long text was tokenised.


@dataclass(frozen=True)
class ModelView:
    pipeline: TextPipeline
    lengths: Lengths
    rows: int  # That the vocabulary and lengths come from.
    population: int
    ignores_vectors: bool  # Pretrained vectors would make more words known.
    stands_in: bool  # The model brings its own tokeniser, which is not loaded just to look at rows.

    @staticmethod
    def of(dataset: Dataset, training_rows: Indices, settings: Settings) -> "ModelView":
        rows = training_rows if len(training_rows) else np.arange(len(dataset))
        sample = Sample.of(dataset, rows, SAMPLE_BYTES)
        stands_in = "words" not in MODELS[settings.model].traits
        changes = {"freeze_vectors": False, "model": DEFAULT_MODEL if stands_in else settings.model}
        fitted = fit_text(sample.texts, settings.model_copy(update=changes), len(dataset.labels))
        lengths = Lengths.of(fitted.lengths, fitted.pipeline.max_tokens)
        return ModelView(
            fitted.pipeline, lengths, len(sample.rows), len(rows), bool(settings.vectors), stands_in
        )

    def see(self, text: str) -> SeenText:
        part = text[-VIEWED_CHARACTERS:] if self.pipeline.keep_last else text[:VIEWED_CHARACTERS]
        return SeenText(self.pipeline.view(part), len(part) == len(text))

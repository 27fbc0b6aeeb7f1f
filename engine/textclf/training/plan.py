"""Checking a request to train, and making its session. A request that cannot work leaves nothing behind."""

import time
from dataclasses import dataclass

from textclf.analysis.problem import Problem, Truth
from textclf.data import Dataset, Source, Split, Splits, load, make_splits
from textclf.data.arrays import Strings, to_arrow
from textclf.errors import DataError
from textclf.sessions.session import Manifest, Session
from textclf.sessions.store import SessionStore
from textclf.settings import RECIPES, Settings


@dataclass(frozen=True)
class Plan:
    """The data of a run, divided, and what is to be learned from it."""

    dataset: Dataset
    splits: Splits
    problem: Problem

    @staticmethod
    def make(dataset: Dataset, settings: Settings) -> "Plan":
        splits = make_splits(
            dataset, seed=settings.seed, validation=settings.validation_share, test=settings.test_share
        )
        problem = Problem.of(dataset, splits.rows(Split.TRAIN), settings.positive)
        if not len(splits.rows(Split.VALIDATION)):
            cause = f"{dataset.name} has no different text to spare for validation"
            raise DataError("Too few rows", cause, "Give each class a few more rows.")
        return Plan(dataset, splits, problem)

    def rows_of(self, split: Split) -> tuple[Strings, Truth]:
        rows = self.splits.rows(split)
        return self.dataset.texts.take(to_arrow(rows)), self.problem.truth(self.dataset, rows)


def create_run(
    data: Source | Dataset, settings: Settings, store: SessionStore, name: str | None = None
) -> tuple[Session, Plan]:
    began = time.perf_counter()
    if settings.device not in ("auto", "cpu") or settings.precision == "bfloat16":
        from textclf.training.devices import choose_device, uses_bfloat16

        uses_bfloat16(choose_device(settings.device), settings.precision)
    chosen = settings.chosen() | {"model": settings.model}
    if settings.vectors:
        from textclf.text.vectors import locate_vectors

        chosen["vectors"] = locate_vectors(settings.vectors)
    if settings.encoder:
        from textclf.encoders.locating import locate_encoder

        chosen["encoder"] = locate_encoder(settings.encoder)
    dataset = _as_the_recipe_prefers(load(data) if isinstance(data, Source) else data, settings)
    plan = Plan.make(dataset, settings)
    manifest = Manifest(
        created=time.time(),
        data_name=dataset.name,
        read_seconds=time.perf_counter() - began,
        source=dataset.source,
        settings=chosen,
    )
    return store.create(manifest, name), plan


def _as_the_recipe_prefers(dataset: Dataset, settings: Settings) -> Dataset:
    if not (settings.recipe and dataset.source):
        return dataset
    recipe, options = RECIPES[settings.recipe], dataset.source.options
    preferred: dict[str, tuple[str, ...]] = {}
    column = recipe.label_column
    if (
        column
        and not options.label
        and column in dataset.reading.columns
        and dataset.reading.label != (column,)
    ):
        preferred["label"] = (column,)
    if recipe.classes and not options.classes and set(recipe.classes) < set(dataset.labels):
        preferred["classes"] = recipe.classes
    if not preferred:
        return dataset
    return load(dataset.source.model_copy(update={"options": options.model_copy(update=preferred)}))

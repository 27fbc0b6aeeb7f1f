"""A run's data: read, divided, and framed as a problem."""

from dataclasses import dataclass

from textclf.analysis.problem import Problem, Truth
from textclf.data import Dataset, Source, Split, Splits, load, make_splits
from textclf.data.arrays import Strings, to_arrow
from textclf.edits.finding import apply_edits
from textclf.edits.records import EditLog
from textclf.errors import DataError
from textclf.sessions.session import Manifest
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
            cause = "no text can be spared for validation"
            raise DataError("Too few rows", cause, "Give each class a few more rows.")
        return Plan(dataset, splits, problem)

    @staticmethod
    def again(manifest: Manifest, edits: str, dataset: Dataset | None = None) -> "Plan":
        """The plan of a saved session, whose data must not have changed."""
        if dataset is None:
            if manifest.source is None:
                raise DataError("No data", "this run was given its texts in memory, so it cannot be resumed")
            dataset = load(manifest.source)
        if dataset.fingerprint != manifest.fingerprint:
            source = dataset.source
            place = ", ".join(source.names) if source else dataset.name
            cause = f"the rows or labels of {place} are not those that this run began with"
            raise DataError("The data has changed", cause, "Put the old data back, or train a new run.")
        edited = apply_edits(dataset, EditLog.parse(edits, "the session"), "the session")
        return Plan.make(edited, Settings.model_validate(manifest.settings))

    def rows_of(self, split: Split) -> tuple[Strings, Truth]:
        rows = self.splits.rows(split)
        return self.dataset.texts.take(to_arrow(rows)), self.problem.truth(self.dataset, rows)


def read_for(data: Source | Dataset, settings: Settings) -> Dataset:
    return _as_the_recipe_prefers(load(data) if isinstance(data, Source) else data, settings)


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

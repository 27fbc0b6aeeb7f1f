"""What there is to time: a cell is one feature through one interface, for a model, a length and a size."""

from dataclasses import dataclass, replace
from itertools import product

INTERFACES = ("command", "python", "app")
MODELS = ("ngram", "cnn", "lstm", "bilstm", "hybrid", "transformer")
ENCODERS = ("hybrid", "transformer")
WORDS = {"short": 12, "long": 250}
SIZES = (1_000, 100_000, 1_000_000)
ENCODER_SIZES = (1_000, 10_000, 100_000, 1_000_000)
SMALLEST = SIZES[0]


@dataclass(frozen=True)
class Feature:
    interfaces: tuple = INTERFACES
    models: tuple = MODELS  # Empty where no model takes part.
    needs_session: bool = True
    grows: bool = False  # Whether the job itself grows in step with the rows.
    unlike: tuple = ()  # The interfaces whose job is not quite Python's.
    by_default: bool = True


def _of_data(**fields):
    return Feature(**{"models": (), "needs_session": False, "grows": True} | fields)


FEATURES = {
    "start-up": _of_data(grows=False, unlike=INTERFACES),
    "sessions": _of_data(interfaces=("command",), grows=False),
    "read": _of_data(),
    "bare-pyarrow": _of_data(interfaces=("python",)),
    "browse": _of_data(interfaces=("python", "app")),
    "search": _of_data(interfaces=("python", "app")),
    "audit": _of_data(),
    "tokenise": _of_data(interfaces=("python", "app"), models=MODELS, unlike=("app",)),
    "train": _of_data(models=MODELS),
    "predict-one": Feature(),
    "predict-many": Feature(interfaces=("command", "python"), grows=True),
    "evaluate": Feature(grows=True, unlike=("app",)),
    "explain": Feature(),
    "compare": Feature(),
    "replay": Feature(),
    "export": Feature(),
    "export-html": Feature(by_default=False),
    "export-onnx": Feature(models=("cnn", "lstm", "bilstm", "transformer"), by_default=False),
}
WITHOUT_DATA = ("start-up", "sessions")


@dataclass(frozen=True)
class Cell:
    feature: str
    interface: str
    model: str = ""
    length: str = "short"
    rows: int = SMALLEST

    def __str__(self):
        data = "" if self.feature in WITHOUT_DATA else f"{self.rows:,} {self.length}"
        return ", ".join(filter(None, (self.feature, self.interface, self.model, data)))

    def but(self, **fields):
        return replace(self, **fields)

    @property
    def makes_session(self):
        return (self.feature, self.interface) == ("train", "command")

    @property
    def grows(self):
        """The app shows saved scores, and tokenises a sample."""
        feature = FEATURES[self.feature]
        return feature.grows and self.interface not in feature.unlike

    @property
    def settings(self):
        return {} if self.model in ("ngram", "hybrid") else {"epochs": 1}


def plan(*choices):
    """The chosen cells, each after those that it is estimated from or that make its session."""
    return sorted(_chosen(*choices), key=_urgency)


def _urgency(cell):
    """Where time runs out, what goes is a slow model's second and third interface on much text."""
    if cell.model in ("", "ngram"):
        return 0
    little_text = cell.rows == SMALLEST and not (cell.model in ENCODERS and cell.length == "long")
    return 1 if little_text or cell.interface == "command" else 2


def _chosen(features, interfaces, models, lengths, sizes):
    for rows, length, model, (name, feature) in product(
        sorted(sizes or ENCODER_SIZES), lengths, ("", *models), FEATURES.items()
    ):
        if not sizes and rows not in (ENCODER_SIZES if model in ENCODERS else SIZES):
            continue
        if name not in features or model not in (feature.models or ("",)):
            continue
        for interface in feature.interfaces:
            cell = Cell(name, interface, model, length, rows)
            if name in WITHOUT_DATA:
                if (rows, length) != (min(sizes or SIZES), lengths[0]):
                    continue
                cell = Cell(name, interface)
            if interface in interfaces:
                yield cell

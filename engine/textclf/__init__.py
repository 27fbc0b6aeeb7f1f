"""Text classification: `train` a model, `load` it to predict, `evaluate` it on other data."""

from typing import TYPE_CHECKING

from textclf.errors import TextclfError
from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.api import evaluate, load, resume, train
    from textclf.estimator import TextClassifier

__all__ = ["TextClassifier", "TextclfError", "evaluate", "load", "resume", "train"]
__getattr__ = lazy_exports(
    __name__, {"TextClassifier": "estimator"} | dict.fromkeys(("evaluate", "load", "resume", "train"), "api")
)

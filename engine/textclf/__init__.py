"""Text classification: `train` a model, `load` it to predict, and study, improve and `export` it."""

from typing import TYPE_CHECKING

from textclf.errors import TextclfError
from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.api.checking import audit
    from textclf.api.running import resume, train, tune
    from textclf.api.using import compare, evaluate, export, load, threshold
    from textclf.estimator import TextClassifier

__all__ = [
    "TextClassifier",
    "TextclfError",
    "audit",
    "compare",
    "evaluate",
    "export",
    "load",
    "resume",
    "threshold",
    "train",
    "tune",
]
__getattr__ = lazy_exports(__name__)


def __dir__() -> list[str]:
    """So that a notebook completes the names before they are imported."""
    return __all__

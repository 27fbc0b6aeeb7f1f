"""Text classification: `train` a model, `load` it to predict, and study, improve and `export` it."""

from typing import TYPE_CHECKING

from textclf.errors import TextclfError
from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.analysis.targets import ThresholdReport
    from textclf.api.checking import audit
    from textclf.api.running import resume, train, tune
    from textclf.api.using import compare, evaluate, export, load, threshold
    from textclf.auditing.result import AuditResult
    from textclf.comparing.result import ComparisonResult
    from textclf.estimator import TextClassifier
    from textclf.exporting.whole import Exported
    from textclf.prediction import Predictor
    from textclf.sessions.events import Prediction
    from textclf.sessions.result import Result
    from textclf.tuning.result import SearchResult
else:  # Or a type checker would take any mistyped name.
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "AuditResult",
    "ComparisonResult",
    "Exported",
    "Prediction",
    "Predictor",
    "Result",
    "SearchResult",
    "TextClassifier",
    "TextclfError",
    "ThresholdReport",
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


def __dir__() -> list[str]:
    """So that a notebook completes the names before they are imported."""
    return __all__

"""Sessions side by side: their curves, settings, scores and answers, and whether they differ by chance."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.comparing.comparison import Comparison, compare_sessions
    from textclf.comparing.prompting import Panel, Reply
    from textclf.comparing.result import ComparisonResult, ask_all
    from textclf.comparing.runs import Lineup, Run

__all__ = ["Comparison", "ComparisonResult", "Lineup", "Panel", "Reply", "Run", "ask_all", "compare_sessions"]
__getattr__ = lazy_exports(
    __name__,
    {
        "Comparison": "comparison",
        "ComparisonResult": "result",
        "ask_all": "result",
        "Lineup": "runs",
        "Panel": "prompting",
        "Reply": "prompting",
        "Run": "runs",
        "compare_sessions": "comparison",
    },
)

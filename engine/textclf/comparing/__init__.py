"""Sessions side by side: their curves, settings, scores and answers, and whether they differ by chance."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.comparing.comparison import Comparison, compare_sessions
    from textclf.comparing.prompting import Panel, Reply
    from textclf.comparing.runs import Lineup, Run

__all__ = ["Comparison", "Lineup", "Panel", "Reply", "Run", "compare_sessions"]
__getattr__ = lazy_exports(
    __name__,
    {
        "Comparison": "comparison",
        "Lineup": "runs",
        "Panel": "prompting",
        "Reply": "prompting",
        "Run": "runs",
        "compare_sessions": "comparison",
    },
)

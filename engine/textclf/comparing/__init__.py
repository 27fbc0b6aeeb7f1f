"""Sessions side by side: their curves, settings, scores and answers, and whether they differ by chance."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.comparing.comparison import Comparison as Comparison
    from textclf.comparing.comparison import compare_sessions as compare_sessions
    from textclf.comparing.prompting import Panel as Panel
    from textclf.comparing.prompting import Reply as Reply
    from textclf.comparing.result import ComparisonResult as ComparisonResult
    from textclf.comparing.result import ask_all as ask_all
    from textclf.comparing.runs import Lineup as Lineup
    from textclf.comparing.runs import Run as Run

__getattr__ = lazy_exports(__name__)

"""The Data pane. Nothing in it imports NumPy or Arrow before the first rows are read, on a thread."""

from textclf_tui.screens.data.screen import DataScreen

__all__ = ["DataScreen"]

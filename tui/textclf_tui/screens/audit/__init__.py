"""The Audit pane: likely wrong labels, copies and unlabelled rows, and the edits that fix them."""

from textclf_tui.screens.audit.screen import AuditScreen

__all__ = ["AuditScreen"]

"""Finding likely wrong labels, copies, and overlap between splits. Rows are places in the Dataset given."""

from typing import TYPE_CHECKING

from textclf.lazy import lazy_exports

if TYPE_CHECKING:
    from textclf.auditing.copies import find_copies as find_copies
    from textclf.auditing.judging import judge_labels as judge_labels
    from textclf.auditing.label_report import LabelReport as LabelReport
    from textclf.auditing.records import Records as Records
    from textclf.auditing.whole import audit_edited as audit_edited

__getattr__ = lazy_exports(__name__)

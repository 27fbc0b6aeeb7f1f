"""A row's or an answer's labels: one name, a list of them, or None where the model abstains."""

from collections.abc import Sequence

Labels = str | Sequence[str] | None


def label_names(labels: Labels) -> Sequence[str]:
    return [labels] if isinstance(labels, str) else labels or []


def label_text(labels: Labels) -> str:
    return "(abstains)" if labels is None else ", ".join(label_names(labels)) or "(no label)"

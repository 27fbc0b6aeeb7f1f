"""What was not the same about some runs: their data, how it was read, its edits and their settings."""

from collections.abc import Sequence

import xxhash

from textclf.analysis.scores import Record
from textclf.comparing.runs import Run
from textclf.data.source import ReadOptions
from textclf.edits.records import EditLog
from textclf.errors import TextclfError
from textclf.settings import MODELS, as_typed, describe_settings

_IN_THE_DEVICE = ("device", "devices", "threads")  # Its description says what became of these.
_CHANGE_THE_CONTENTS = {
    "data",
    "files",
    "label edits",
    *(f"--{n}".replace("_", "-") for n in ReadOptions.model_fields),
}


class Difference(Record):
    name: str  # A setting, a reading option with its dashes, or a fact such as "label edits".
    values: list[str | None]  # For each run. None where it does not apply, or is not decided yet.


def find_differences(runs: Sequence[Run]) -> list[Difference]:
    """A setting that only some of the models have is listed if they differ in it, or if someone chose it."""
    facts = [_facts(run) for run in runs]
    _tell_edits_apart(runs, facts)
    chosen = {name for run in runs for name in run.session.manifest.settings}
    found = {}
    for name in dict.fromkeys(name for each in facts for name in each):
        values = [each.get(name) for each in facts]
        if len({value for value in values if value is not None or name in chosen}) > 1:
            found[name] = values
    if found.keys() & _CHANGE_THE_CONTENTS:
        found.pop("data fingerprint", None)
    if "data" in found:
        found.pop("files", None)
    causes = chosen | _CHANGE_THE_CONTENTS
    return [
        Difference(name=name, values=found[name])
        for name in sorted(found, key=lambda name: name not in causes)
    ]


def _facts(run: Run) -> dict[str, str]:
    manifest, data, started = run.session.manifest, run.view.data, run.view.started
    model = manifest.settings["model"]
    facts = {
        "model": model,
        "recipe": manifest.settings.get("recipe") or "none",
        "data": manifest.data_name,
        "files": ", ".join(manifest.source.names) if manifest.source else "given in memory",
        "label edits": manifest.edits or "none",
    }
    for name, value in manifest.source.options if manifest.source else ReadOptions():
        facts[f"--{name}".replace("_", "-")] = as_typed(value) or "not given"
    facts["data fingerprint"] = manifest.fingerprint
    if data:
        facts |= {"task": data.task, "classes": f"{len(data.labels):,}"}
        facts |= {f"{split} rows": f"{count:,}" for split, count in data.rows.items()}
    decided = started.settings if started else manifest.settings
    for name in [info.name for info in describe_settings(model)] if model in MODELS else decided:
        if name in decided and name not in (*facts, *_IN_THE_DEVICE):
            facts[name] = as_typed(decided[name]) or "none"
    return facts | ({"device": started.device} if started else {})


def _tell_edits_apart(runs: Sequence[Run], facts: list[dict[str, str]]) -> None:
    """Two sets of edits can have one summary."""
    digests = [_edits_digest(run) for run in runs]
    summaries = [each["label edits"] for each in facts]
    for each, summary, digest in zip(facts, summaries, digests, strict=True):
        if any(s == summary and d != digest for s, d in zip(summaries, digests, strict=True)):
            each["label edits"] = f"{summary} (set {digest})"


def _edits_digest(run: Run) -> str:
    try:
        edits = EditLog.parse(run.session.saved_edits(), run.name).edits
    except (TextclfError, OSError, UnicodeDecodeError):
        return "unreadable"
    return xxhash.xxh32_hexdigest("".join(e.model_dump_json(exclude={"id", "time"}) for e in edits).encode())[
        :4
    ]

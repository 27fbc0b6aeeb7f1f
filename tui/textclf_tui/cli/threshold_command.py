"""`threshold`."""

from typing import TYPE_CHECKING

import click

from textclf_tui.cli.completing import SESSION
from textclf_tui.cli.console import note, print_json, print_notices, say
from textclf_tui.cli.options import json_option, sessions_option

if TYPE_CHECKING:
    from textclf.analysis.targets import ThresholdReport
    from textclf.sessions import SessionStore

STATES = {
    "saved": "These thresholds are saved, and predict follows them.",
    "unsaved": "These thresholds are not saved.",
    "trained": "No thresholds are saved, so the model answers as it was trained.",
}


@click.command(epilog="Example: textclf-tui threshold latest --precision 0.95")
@click.argument("session", type=SESSION)
@click.argument("value", required=False)
@click.option("--precision", metavar="P", help="Give a label only where it is right this often.")
@click.option("--recall", metavar="R", help="Find this share of a label's rows.")
@click.option("--coverage", metavar="C", help="Answer this share of rows, and abstain on the least sure.")
@click.option("--for", "labels", multiple=True, metavar="LABEL", help="Change only this label's threshold.")
@click.option("--dry-run", is_flag=True, help="Show what would be reached, and save nothing.")
@click.option("--clear", is_flag=True, help="Remove the saved thresholds.")
@sessions_option
@json_option
def threshold(
    session: str,
    value: str | None,
    precision: str | None,
    recall: str | None,
    coverage: str | None,
    labels: tuple[str, ...],
    dry_run: bool,
    clear: bool,
    store: "SessionStore",
    as_json: bool,
) -> None:
    """Set the probability that a label needs, or show what is saved.

    Give the threshold as VALUE, or a target to choose it for on the validation rows, as 0.95 or 95%.
    predict follows what is saved, and abstains where no label reaches its threshold.
    """
    from textclf.analysis.targets import Target
    from textclf.errors import SettingsError

    try:
        target = Target.one_of(value, precision, recall, coverage, clear=clear)
    except SettingsError as error:
        raise click.UsageError(str(error)) from None
    if (labels or dry_run) and not target:
        raise click.UsageError("--for and --dry-run need VALUE or a target, such as --precision 0.95.")
    opened = store.open(session, finished=True)
    if session == "latest":
        note(f"Session {opened.name}")

    from textclf.evaluating.thresholding import change_thresholds

    report = change_thresholds(opened, target, labels, save=not dry_run, clear=clear)
    if as_json:
        print_json({"session": str(opened.path), **report.model_dump()})
    else:
        _print(report, tables=not clear)
    print_notices(*report.notices)


def _print(report: "ThresholdReport", tables: bool) -> None:
    from textclf_tui.cli.threshold_report import earlier_targets, print_thresholds

    if report.state == "outdated":
        for line in ("The saved thresholds are outdated.", *earlier_targets(report)):
            say(line)
        return
    if tables:
        print_thresholds(report)
        say()
    say(STATES[report.state])

"""The app's overlaid curves, printed."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace

import click
from textual.content import Content

from textclf.comparing import Run
from textclf.comparing.curves import MEASURES, axis_end, read_curves
from textclf_tui.cli.console import say
from textclf_tui.screens.compare.overlay import Line, overlay
from textclf_tui.theme import has_braille
from textclf_tui.widgets.text import fitted, plain

CHART_HEIGHT = 10
COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")


def print_curves(runs: Sequence[Run]) -> None:
    curves = [read_curves(run) for run in runs]
    columns = min(shutil.get_terminal_size().columns, 160)
    across = 2 if columns >= 72 else 1
    width = columns // across - 2
    end = axis_end(curves, "epoch")
    charts = []
    for measure, title in MEASURES.items():
        lines = [
            Line(run.letter, COLOURS[place % len(COLOURS)], each[measure, "epoch"])
            for place, (run, each) in enumerate(zip(runs, curves, strict=True))
        ]
        plot = replace(overlay(lines, measure, "epoch", (0, end), width), braille=has_braille())
        if drawing := plot.draw(width, CHART_HEIGHT):
            charts.append([fitted(line, width + 2) for line in (plain(f"{title}, by epoch"), *drawing.lines)])
    for start in range(0, len(charts), across):
        say()
        for parts in zip(*charts[start : start + across], strict=True):
            click.echo(
                "".join(map(_painted, parts)).rstrip(), color=False if os.environ.get("NO_COLOR") else None
            )


def _painted(line: Content) -> str:
    colours = {at: s.style for s in line.spans if s.style in COLOURS for at in range(s.start, s.end)}
    return "".join(
        click.style(each, fg=str(colours[at])) if at in colours else each
        for at, each in enumerate(line.plain)
    )

"""How far a run has come, and how fast it goes."""

import time
from dataclasses import replace

from textual.content import Content
from textual.geometry import Size

from textclf.sessions import RunView
from textclf.sessions.events import EpochEnded, GpuLoad
from textclf.tuning.shelf import LEADING
from textclf_tui.display import MISSING, duration
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.run_text import STATE_LOOKS, metric_value, run_badge, share_done
from textclf_tui.widgets.text import fitted, meter, plain
from textclf_tui.wording.runs import is_preparing, kept_word

NAME_WIDTH = 15
FACT_LINES = 2
SHORT_METRICS = {"macro_f1": "F1", "accuracy": "acc", "roc_auc": "AUC", "average_precision": "AP"}
GIGABYTE = 2**30
TICK_SECONDS = 1.0


class RunProgress(LineView, can_focus=True):
    view = RunView()
    _silent_since: float | None = None

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self._tick)

    def show(self, view: RunView, last_event: float | None = None) -> None:
        """The clock of a live run goes on from the time of its `last_event`."""
        self.view = replace(view, started=None, progress=[]) if is_preparing(view) else view
        self._silent_since = last_event if view.state == "running" and view.phase != LEADING else None
        self.redraw()

    @property
    def elapsed(self) -> float:
        silence = 0 if self._silent_since is None else max(time.time() - self._silent_since, 0)
        return self.view.seconds + silence

    def _tick(self) -> None:
        if self._silent_since is not None and self.is_on_screen:
            self.redraw()

    def extent(self) -> Size:
        return Size(0, 2 + FACT_LINES + bool(self._gpu))

    def draw(self, width: int, height: int) -> list[Content]:
        view = self.view
        steps = view.started.steps_per_epoch if view.started else 0
        step = view.step - (view.epoch - 1) * steps
        epoch = f"epoch {view.epoch}/{view.started.epochs}" if view.started else ""
        tail = max(len(f"step {steps:,}/{steps:,}"), 12)
        colour = STATE_LOOKS[view.state][1]
        lines = [
            _gauge(
                run_badge(view).stylize("bold"),
                share_done(view),
                f"{share_done(view):.0%}",
                colour,
                tail,
                width,
            ),
            _gauge(
                plain(f"  {epoch}"),
                step / max(steps, 1),
                f"step {step:,}/{steps:,}" if steps else "",
                "$secondary",
                tail,
                width,
            ),
        ]
        if view.state == "running" and view.phase != "Training":  # Such as a download, with its progress.
            lines[1] = plain(f"  {view.phase}", "$secondary")
        if gpu := self._gpu:
            lines.append(_gpu_line(gpu, width))
        columns = 4 if width < 130 else 6
        each = (width - 6) // columns  # The rest goes to the last column, which holds the longest fact.
        figures = _facts(view, self.elapsed)
        named = (Content.assemble((f"{name} ", "$muted"), (value, "bold")) for name, value in figures)
        facts = [fact.extend_right(max(each - fact.cell_length, 1)) for fact in named]
        rows = (facts[line * columns : (line + 1) * columns] for line in range(FACT_LINES))
        return lines + [Content.assemble("  ", *row) for row in rows]

    @property
    def _gpu(self) -> GpuLoad | None:
        return self.view.progress[-1].gpu if self.view.progress else None


def _gauge(name: Content, share: float, value: str, colour: str, value_width: int, width: int) -> Content:
    bar = meter(share, width - NAME_WIDTH - value_width - 1, colour)
    return Content.assemble(fitted(name, NAME_WIDTH), bar, " ", fitted(plain(value), value_width, "right"))


def _gpu_line(gpu: GpuLoad, width: int) -> Content:
    load = MISSING if gpu.utilisation is None else f"{gpu.utilisation:.0%}"
    memory = f"{gpu.used_bytes / GIGABYTE:.1f}/{gpu.total_bytes / GIGABYTE:.0f} GiB"
    used, half = gpu.used_bytes / max(gpu.total_bytes, 1), width // 2
    return _gauge(plain("  GPU load"), gpu.utilisation or 0, load, "$success", 4, half) + _gauge(
        plain("    GPU memory"), used, memory, "$accent", len(memory), width - half
    )


def _facts(view: RunView, elapsed: float) -> list[tuple[str, str]]:
    """In order of importance, since a narrow screen shows only the first few."""
    left, best = view.seconds_left, view.best
    rate = view.rows_per_second if left is None else view.recent_rows_per_second
    facts = [
        ("elapsed", duration(elapsed)),
        ("time left", MISSING if left is None else duration(left)),
        ("rows/s", f"{rate:,.0f}" if rate else MISSING),
        (kept_word(view), _best_epoch(best) if best else MISSING),
    ]
    if (started := view.started) and view.data:
        if started.vector_coverage is not None:
            facts.append(("vectors cover", f"{started.vector_coverage:.0%}"))
        facts += [
            ("rows", _short(view.data.rows["train"])),
            ("labels", f"{len(view.data.labels):,}"),
            ("vocab", _short(started.vocabulary)),
            ("parameters", _short(started.parameters)),
            ("steps", f"{view.step:,}"),
            ("seed", str(started.settings.get("seed", MISSING))),
        ]
        if view.progress and view.progress[0].learning_rate:  # A solver has neither of these.
            facts.append(("batch size", str(started.settings.get("batch_size", MISSING))))
            facts.append(("learning rate", f"{view.progress[-1].learning_rate:.2g}"))
    return facts


def _best_epoch(best: EpochEnded) -> str:
    metric = SHORT_METRICS.get(best.metric, best.metric)
    return f"epoch {best.epoch}, {metric} {metric_value(best.metric, best.value)}"


def _short(count: int) -> str:
    if count < 100_000:
        return f"{count:,}"
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"

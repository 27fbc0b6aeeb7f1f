"""A run's events as plain lines: for a log, above the progress bar, and for a replay with no terminal."""

from textclf.sessions.events import (
    DataReady,
    Ended,
    EpochEnded,
    Notice,
    PauseChanged,
    Progress,
    Prompt,
    Refitted,
    Resumed,
    Started,
    Tested,
    Timed,
)
from textclf.settings import MODELS
from textclf_tui.display import duration, percent
from textclf_tui.wording.labels import label_text
from textclf_tui.wording.scores import headline_text

STEP_LINE_SECONDS = 10
_SHORT_METRICS = {"average_precision": "avg prec"}  # So that an epoch's line fits 80 columns.


class Narrator:
    def __init__(self, *, steps: bool) -> None:
        self._steps = steps
        self._total_steps = 0
        self._marks_best = False
        self._last_line_time = 0.0

    def line(self, event: Timed) -> str | None:
        if isinstance(event, Progress) and not (
            self._steps and event.time - self._last_line_time >= STEP_LINE_SECONDS
        ):
            return None
        self._last_line_time = event.time
        return self._describe(event)

    def _describe(self, event: Timed) -> str | None:
        match event:
            case Notice():
                return f"Notice: {event.text}"
            case DataReady():
                sizes = ", ".join(f"{rows:,} {split}" for split, rows in event.rows.items() if rows)
                return f"Data {event.name}: {event.task}, {len(event.labels):,} labels; {sizes} rows"
            case Started():
                self._total_steps = event.epochs * event.steps_per_epoch
                self._marks_best = not MODELS[event.settings["model"]].keeps_last_epoch
                model = event.settings["recipe"] or event.settings["model"]
                size = f"{event.parameters:,} weights"
                return f"Model {model}: {size}, up to {event.epochs} epochs on {event.device}"
            case Progress():
                return (
                    f"  step {event.step:,} of {self._total_steps:,}  loss {event.loss:.4f}"
                    f"  accuracy {percent(event.accuracy)}  {event.rows / event.seconds:,.0f} rows/s"
                )
            case EpochEnded():
                metric = _SHORT_METRICS.get(event.metric, event.metric)
                best = "  best" if event.best and self._marks_best else ""
                return (
                    f"Epoch {event.epoch:<2}  train {event.train_loss:.3f} {percent(event.train_accuracy):>6}"
                    f"  val {event.validation_loss:.3f} {percent(event.validation.accuracy):>6}"
                    f"  {metric} {event.value:.4f}  {duration(event.seconds)}{best}"
                )
            case Resumed():
                return f"Resumed from step {event.step:,}"
            case PauseChanged():
                return "Paused" if event.paused else "Going on"
            case Refitted():
                return f"Learned from the validation rows too, in {duration(event.seconds)}"
            case Tested(scores=scores):
                return f"Test {headline_text(scores)}"
            case Prompt():
                return f"Prompt {event.text} -> {label_text(event.prediction.label)}"
            case Ended():
                return f"Run {event.state}"
        return None

"""A closer look at the session under the cursor: its facts and its curves."""

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from textclf.sessions import RunView, Session, Timeline
from textclf_tui.jobs import LatestJob
from textclf_tui.widgets.curves import AccuracyChart, LossChart
from textclf_tui.widgets.text import fitted, plain, set_titles
from textclf_tui.wording.runs import kept_word
from textclf_tui.wording.searches import settings_text


class SessionPreview(Horizontal):
    def __init__(self) -> None:
        super().__init__(id="preview")
        self._details, self._charts = Static(), (LossChart(), AccuracyChart())
        self._box = VerticalScroll(self._details, id="details", classes="panel")
        self._reading = LatestJob(self, in_turn=True)

    def compose(self) -> ComposeResult:
        yield from (self._box, *self._charts)

    def show(self, session: Session) -> None:
        def read(_: object) -> tuple[RunView, Content]:
            view = Timeline(session).view()
            return view, _details(session, view)

        def done(preview: tuple[RunView, Content]) -> None:
            set_titles(self._box, plain(session.name), plain(str(session.path)))
            self._details.update(preview[1])
            for chart in self._charts:
                chart.show_run(preview[0])

        self._reading.start(read, done, lambda error: done((RunView(), plain(str(error), "$error"))))


def _details(session: Session, view: RunView) -> Content:
    manifest = session.manifest
    chosen = {name: value for name, value in manifest.settings.items() if name not in ("model", "recipe")}
    facts = {"model": manifest.model, "data": manifest.data_name}
    if data := view.data:
        facts["data"] += f" · {data.task}, {len(data.labels):,} labels"
        facts["rows"] = ", ".join(f"{count:,} {split}" for split, count in data.rows.items())
    if view.started:
        facts["device"] = view.started.device
    if view.best:
        facts[kept_word(view)] = f"epoch {view.best.epoch}"
    facts["settings"] = settings_text(chosen)
    lines = [fitted(plain(name, "$muted"), 10) + plain(value) for name, value in facts.items()]
    return Content("\n").join([plain(f"✗ {view.error}", "$error")] * bool(view.error) + lines)

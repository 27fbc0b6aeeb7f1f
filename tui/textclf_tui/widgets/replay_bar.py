"""The replay's clock and its controls, in one row that every pane shares."""

from textual import events
from textual.content import Content

from textclf.sessions.events import EpochEnded
from textclf_tui.display import duration
from textclf_tui.open_run import Replay
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import clickable, plain


class ReplayBar(LineView):
    replay: Replay | None = None
    _track = range(0)  # The columns that a click seeks in.

    def show(self, replay: Replay | None) -> None:
        self.replay = replay
        self.display = replay is not None
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        if not (replay := self.replay):
            return []
        total = duration(replay.timeline.duration)
        left = Content.assemble(
            _control(" ▶ Replay " if replay.playing else " ‖ Replay ", "toggle", "bold reverse $secondary"),
            _control(" < ", "skip_epoch", argument=-1),
        )
        right = Content.assemble(
            _control(" > ", "skip_epoch", argument=1),
            f"{duration(replay.at):>{max(len(total), 4)}}",
            (f" / {total} ", "$muted"),
            _control(" - ", "change_speed", argument=-1),
            f"{replay.speed:g}×",
            _control(" + ", "change_speed", argument=1),
        )
        self._track = range(left.cell_length, max(width - right.cell_length, left.cell_length + 2))
        return [left + self._drawn_track(replay) + right]

    async def on_click(self, event: events.Click) -> None:
        if self.replay and event.x in self._track:
            share = self._track.index(event.x) / (len(self._track) - 1)
            await self.run_action(f"app.replay('seek', {share * self.replay.timeline.duration})")

    def _drawn_track(self, replay: Replay) -> Content:
        def column(at: float) -> int:
            return round(at / (replay.timeline.duration or 1) * (len(self._track) - 1))

        now, ends = column(replay.at), {column(at) for at in replay.timeline.clocks(EpochEnded)}
        played = "".join("┿" if x in ends else "━" for x in range(now))
        to_come = "".join("┼" if x in ends else "─" for x in range(now + 1, len(self._track)))
        return Content.assemble((played + "●", "$secondary"), (to_come, "$muted"))


def _control(text: str, method: str, style: str = "bold $accent", argument: int | None = None) -> Content:
    arguments = "" if argument is None else f", {argument}"
    return clickable(plain(text, style), f"app.replay({method!r}{arguments})")

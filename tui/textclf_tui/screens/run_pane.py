"""The base of the panes that follow the open run, with the keys that steer it."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from textclf.sessions.events import ACTIVE_STATES
from textclf_tui.open_run import OpenRun
from textclf_tui.screens.dialogs import Choice, confirm
from textclf_tui.screens.pane import Pane
from textclf_tui.widgets.lines import LineView
from textclf_tui.widgets.text import centred, hinted, key_hint

TRAIN_HINT = key_hint("t", "train a model", "app.train")
SESSIONS_HINT = key_hint("5", "open a saved session", "app.show_tab('sessions')")
NO_RUN = hinted("No run is open.", TRAIN_HINT, SESSIONS_HINT)
STOP_AND_SAVE = Choice("stop", "Stop and save", "s")


REPLAY = Binding.Group("Replay")


def _replay_key(key: str, call: str, name: str, meaning: str, show: bool = False) -> Binding:
    return Binding(key, f"replay({call})", name, tooltip=f"Replay: {meaning}", show=show, group=REPLAY)


def waiting_for_epoch(run: OpenRun | None) -> Content:
    """Why there is no model to ask or to score yet."""
    if run is None:
        return NO_RUN
    if run.replay or run.view.state in ACTIVE_STATES:
        watch = key_hint("2", "watch it train", "app.show_tab('train')")
        return hinted("This fills in when the first epoch ends.", watch)
    return hinted("This run ended before its first epoch did.", TRAIN_HINT, SESSIONS_HINT)


class Placeholder(LineView):
    """Stands in for a pane's content until there is some."""

    message = NO_RUN

    def show(self, message: Content) -> None:
        self.message = message
        self.redraw()

    def draw(self, width: int, height: int) -> list[Content]:
        return centred(self.message, width, height)


class RunPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pause", "Pause", tooltip="Pause the run"),
        Binding("p", "go_on", "Go on", tooltip="Let a paused run go on"),
        Binding("s", "stop", "Stop", tooltip="Stop the run, keeping its best epoch"),
        _replay_key("space", "'toggle'", "Play/pause", "play or pause", show=True),
        _replay_key("comma", "'skip', -1", "Back", "go back a little", show=True),
        _replay_key("full_stop", "'skip', 1", "Forward", "go forward a little", show=True),
        _replay_key("less_than_sign", "'skip_epoch', -1", "Previous epoch", "go to the previous epoch's end"),
        _replay_key("greater_than_sign", "'skip_epoch', 1", "Next epoch", "go to the next epoch's end"),
        _replay_key("minus", "'change_speed', -1", "Slower", "slower"),
        _replay_key("plus,equals_sign", "'change_speed', 1", "Faster", "faster"),
        _replay_key("0", "'seek', 0", "Restart", "go to the start"),
        Binding(
            "x", "end_replay", "End replay", tooltip="Replay: end it, and keep the session open", group=REPLAY
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.placeholder = Placeholder(classes="panel")

    def show_instead(self, message: Content | None) -> None:
        """Put a message in the place of the pane's `.content`, or with None put the content back."""
        if message:
            self.placeholder.show(message)
        if self.has_class("-waiting") != (message is not None):
            self.set_class(message is not None, "-waiting")
            if self.display:
                self.entered()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        run = self.workbench.runs.open
        if action in ("pause", "go_on"):
            if self.workbench.runs.is_searching:  # Its budget would run on.
                return False
            return bool(run and run.is_live and (run.view.state == "paused") == (action == "go_on"))
        if action == "stop":
            return bool(run and run.is_live)
        if action in ("replay", "end_replay"):
            return bool(run and run.replay)
        return True

    def action_pause(self) -> None:
        self.workbench.runs.toggle_pause()

    action_go_on = action_pause

    def action_stop(self) -> None:
        question = "Any best epoch is kept and scored, and the run can be resumed from Sessions."
        confirm(self, "Stop the run?", question, STOP_AND_SAVE, self.workbench.runs.stop)

    def action_replay(self, method: str, *arguments: float) -> None:
        self.workbench.action_replay(method, *arguments)

    def action_end_replay(self) -> None:
        self.workbench.runs.end_replay()

"""The run that the panes show. Live, owned by another process or replayed, only its clock differs."""

from textclf.sessions import RunView, Session, Timeline
from textclf.sessions.events import ACTIVE_STATES, EpochEnded

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
SEEK_SHARE = 0.05
JUST_PASSED_SECONDS = 0.75  # While it plays, going back from an epoch that has only just ended skips it.


class Replay:
    """A clock over a timeline, which stops at the end."""

    def __init__(self, timeline: Timeline, speed: float = 1.0) -> None:
        self.timeline, self.speed = timeline, speed
        self.at = 0.0
        self.playing = True

    def advance(self, seconds: float) -> None:
        if self.playing:
            self.seek(self.at + seconds * self.speed)

    def seek(self, at: float) -> None:
        self.at = min(max(at, 0), self.timeline.duration)
        self.playing = self.playing and self.at < self.timeline.duration

    def toggle(self) -> None:
        self.playing = not self.playing
        if self.playing and self.at >= self.timeline.duration:
            self.at = 0

    def skip(self, direction: int) -> None:
        self.seek(self.at + direction * SEEK_SHARE * self.timeline.duration)

    def skip_epoch(self, direction: int) -> None:
        ends = self.timeline.clocks(EpochEnded)
        if direction > 0:
            self.seek(min((end for end in ends if end > self.at), default=self.timeline.duration))
        else:
            before = self.at - JUST_PASSED_SECONDS * self.speed * self.playing
            self.seek(max((end for end in ends if end < before), default=0))

    def change_speed(self, direction: int) -> None:
        if direction > 0:
            self.speed = min((speed for speed in SPEEDS if speed > self.speed), default=self.speed)
        else:
            self.speed = max((speed for speed in SPEEDS if speed < self.speed), default=self.speed)


class OpenRun:
    """Making one reads the whole log, so do it off the app's thread."""

    def __init__(self, session: Session, replay_speed: float | None = None) -> None:
        self.session = session
        self.model = session.manifest.model
        self.timeline = Timeline(session)
        self.replay = None if replay_speed is None else Replay(self.timeline, replay_speed)
        self.view = self._current_view()

    @property
    def is_live(self) -> bool:
        """Whether it can be paused and stopped."""
        return not self.replay and self.view.state in ACTIVE_STATES

    def update(self) -> bool:
        """Catch up with the log and the clock, and say whether the view changed."""
        self.timeline.refresh()
        before, self.view = self.view, self._current_view()
        return _outline(before) != _outline(self.view)

    def _current_view(self) -> RunView:
        return self.timeline.view(self.replay.at if self.replay else None)


def _outline(view: RunView) -> object:
    """Logs only grow, so this tells two views of one run apart without comparing every event."""
    lists = (view.progress, view.epochs, view.notices, view.prompts)
    parts = (view.data, view.started, view.test)
    return view.state, view.seconds, view.phase, [len(each) for each in lists], [bool(each) for each in parts]

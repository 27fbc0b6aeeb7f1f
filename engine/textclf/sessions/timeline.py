"""The one reader of a session's logs. A live view and a replay differ only in the moment they ask for."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from heapq import merge
from typing import Any, TypeVar

from pydantic import TypeAdapter

from textclf.errors import TextclfError
from textclf.sessions.events import (
    DataReady,
    Ended,
    EpochEnded,
    Event,
    Notice,
    PauseChanged,
    Phase,
    Progress,
    Prompt,
    Queued,
    Resumed,
    Started,
    State,
    Tested,
    Timed,
)
from textclf.sessions.files import LogReader
from textclf.sessions.session import Session
from textclf.sessions.view import RunView

IDLE_GAP_SECONDS = 2.0  # A replay waits no longer than this over a pause, or between later prompts.
TimedT = TypeVar("TimedT", bound=Timed)
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_PROMPT = TypeAdapter(Prompt)


class Timeline:
    """A run's events and prompts on one clock that starts at 0."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._start_over()
        self.refresh()

    def refresh(self) -> bool:
        """Read what has been written since the last call, and say whether anything changed."""
        occupant = self._occupant
        return self.session.steadily(self._read_new) or occupant != self._occupant

    def _start_over(self) -> None:
        session = self.session
        self._occupant = session.occupant()
        self.events: list[Event] = []
        self.duration = 0.0
        self._event_log = LogReader(session.events_file, _EVENT)
        self._prompt_log = LogReader(session.prompts_file, _PROMPT)
        self._records: dict[type, list[Any]] = defaultdict(list)
        self._clocks: dict[type, list[float]] = defaultdict(list)
        # At each event: the clock, and that less idle time.
        self._run_seconds: list[tuple[float, float]] = []
        self._places: dict[int, int] = {}  # Each event's place in the log: clocks can tie.
        self._idle_seconds = 0.0
        self._last_time: float | None = None
        self._idle = False
        self._abandoned = False

    def _read_new(self) -> bool:
        if self.session.occupant() not in (self._occupant, None):  # The log is now another trial's.
            self._start_over()
        running = self.session.is_running()  # Asked first: a run writes its last event, then lets go.
        events, prompts = self._event_log.read_new(), self._prompt_log.read_new()
        self.events += events
        last_event = events[-1].time if events else 0
        for record in merge(events, prompts, key=lambda record: record.time):
            self._place(record, idle=self._idle or (not running and record.time > last_event))
        was_abandoned = self._abandoned
        has_ended = bool(self.events) and isinstance(self.events[-1], Ended)
        self._abandoned = not (running or has_ended) and self.session.is_abandoned()
        return bool(events or prompts) or was_abandoned != self._abandoned

    def view(self, at: float | None = None) -> RunView:
        """The run as it stood `at` seconds on the clock, or as it stands now."""
        at = self.duration if at is None else at
        ended, tested, phase = self._current(Ended, at), self._current(Tested, at), self._current(Phase, at)
        events_seen = bisect_right(self._run_seconds, at, key=lambda pair: pair[0])
        return RunView(
            state=ended.state if ended else self._unended_state(at, events_seen),
            seconds=self._run_seconds[events_seen - 1][1] if events_seen else 0,
            phase=phase.name if phase else "",
            phase_share=phase.share if phase else None,
            data=self._last(DataReady, at),
            started=self._last(Started, at),
            progress=self._until(Progress, at),
            epochs=self._until(EpochEnded, at),
            test=tested.scores if tested else None,
            test_original=tested.original if tested else None,
            notices=list(dict.fromkeys(notice.text for notice in self._until(Notice, at))),
            prompts=self._until(Prompt, at),
            error=TextclfError(**ended.failure.model_dump()) if ended and ended.failure else None,
        )

    def clocks(self, kind: type[Timed]) -> list[float]:
        """When each event of a kind happened, such as the epoch ends that a replay can jump between."""
        return self._clocks[kind]

    def seconds_before(self, kind: type[Timed]) -> float:
        """How long the run had gone on when the first event of a kind came, or so far if none has."""
        if not self._run_seconds:
            return 0
        at = self._clocks[kind][0] if self._clocks[kind] else self._run_seconds[-1][0]
        return self._run_seconds[bisect_left(self._run_seconds, at, key=lambda pair: pair[0])][1]

    def _place(self, record: Timed, idle: bool) -> None:
        gap = max(0.0, record.time - (self._last_time or record.time))
        self._last_time = max(record.time, self._last_time or 0)
        if isinstance(record, Resumed):
            self._forget_after(record.step)
        if idle or isinstance(record, Queued | Resumed):
            gap = min(gap, IDLE_GAP_SECONDS)
            self._idle_seconds += gap
        self.duration += gap
        self._records[type(record)].append(record)
        self._clocks[type(record)].append(self.duration)
        if not isinstance(record, Prompt | Progress):
            self._places[id(record)] = len(self._run_seconds)
        if not isinstance(record, Prompt):
            self._run_seconds.append((self.duration, self.duration - self._idle_seconds))
            self._idle = isinstance(record, Ended) or (isinstance(record, PauseChanged) and record.paused)

    def _unended_state(self, at: float, events_seen: int) -> State:
        if self._abandoned and events_seen == len(self.events):
            return "interrupted"
        if not self.events or isinstance(self.events[events_seen - 1], Queued):
            return "queued"
        pause = self._current(PauseChanged, at)
        return "paused" if pause and pause.paused else "running"

    def _forget_after(self, step: int) -> None:
        for kind in (Progress, EpochEnded):
            records = self._records[kind]
            while records and (records[-1].step > step or getattr(records[-1], "partial", False)):
                records.pop()
                self._clocks[kind].pop()

    def _current(self, kind: type[TimedT], at: float) -> TimedT | None:
        """The last of a kind, unless the run has been resumed since."""
        last, starts = self._last(kind, at), [self._last(each, at) for each in (Queued, Resumed)]
        places = [self._places[id(start)] for start in starts if start]
        return last if last and self._places[id(last)] > max(places, default=-1) else None

    def _until(self, kind: type[TimedT], at: float) -> list[TimedT]:
        return self._records[kind][: bisect_right(self._clocks[kind], at)]

    def _last(self, kind: type[TimedT], at: float) -> TimedT | None:
        seen = bisect_right(self._clocks[kind], at)
        return self._records[kind][seen - 1] if seen else None

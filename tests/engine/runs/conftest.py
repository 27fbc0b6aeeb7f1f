import time

import pytest

from textclf.sessions import Timeline
from textclf.training import unfinished_runs


@pytest.fixture
def wait_for():
    """Follows a session until its view meets a condition, and returns that view."""

    def wait(session, condition):
        timeline, deadline = Timeline(session), time.monotonic() + 90
        while not condition(view := timeline.view()):
            assert time.monotonic() < deadline, view
            time.sleep(0.005)
            timeline.refresh()
        return view

    return wait


@pytest.fixture(autouse=True)
def no_run_outlives_its_test():
    yield
    for run in unfinished_runs()[::-1]:
        run.session.request_stop()
        assert run.wait(60)

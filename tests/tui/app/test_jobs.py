import threading

import pytest

from textclf_tui.jobs import LatestJob
from tui.app.driving import using


@pytest.mark.parametrize(("in_turn", "expected"), [(False, [0, 1, 2]), (True, [0, 2])])
async def test_only_the_latest_job_is_heard(store, in_turn, expected):
    begun, heard, go_on = {}, [], threading.Event()

    def work(number, cancelled):
        begun[number] = cancelled
        go_on.wait()
        return 1 / number

    async with using(store) as user:
        job = LatestJob(user.app, in_turn=in_turn)
        for number in range(3):
            job.start(lambda cancelled, number=number: work(number, cancelled), heard.append, heard.append)
        await user.until(lambda: 0 in begun)
        assert begun[0]()
        go_on.set()
        await user.until(lambda: not job.running and len(begun) == len(expected))
        assert (sorted(begun), heard) == (expected, [0.5])

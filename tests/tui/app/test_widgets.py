import math

import pytest

from textclf.analysis.scores import Baseline, ClassScores, Scores
from textclf.sessions import RunView
from textclf.sessions.events import DataReady, GpuLoad, Progress, Started
from textclf_tui.screens.evaluate.matrix import ConfusionMatrix
from textclf_tui.screens.train.progress import RunProgress
from textclf_tui.widgets.chart import Chart, Series
from tui.app.driving import using


async def alone(user, widget):
    """Show a widget in the place of the panes."""
    await user.until(lambda: user.app.dataset is not None)
    user.app.tab = ""  # Or the app hands a lost focus back to the hidden pane.
    holder = user.app.query_one("#panes")
    await holder.mount(widget)
    user.app.panes["data"].display = False
    await user.pilot.pause()
    return widget


async def test_a_chart_survives_any_numbers(store):
    async with using(store) as user:
        chart = await alone(user, Chart(empty="nothing yet"))
        for values, limits in [
            ([1, math.nan, math.inf, 0.5], None),
            ([1, 1e25, 0.5], (0, 2)),
            ([0.3], None),
            ([0, 0], None),
            ([1e-300, 2e-300], None),
            ([1 / (step + 1) for step in range(50_000)], None),
        ]:
            chart.show([Series(list(enumerate(values)), marker="●")], y_range=limits)
            assert any("⠁" <= character <= "⣿" or character == "●" for character in chart.text), values
        chart.show([Series([(0, math.nan)])])
        assert "nothing yet" in chart.text


@pytest.mark.parametrize("name", ["class {}", "非常长的类别名称非常长的类别名称非常长的类别名称 {}"])
async def test_a_matrix_of_a_thousand_classes_scrolls_under_its_headers(store, name):
    each = ClassScores(
        precision=1, recall=1, f1=1, support=7, predicted=7, correct=7, roc_auc=1, average_precision=1
    )
    scores = Scores(
        **dict.fromkeys(("accuracy", "macro_f1", "micro_f1", "roc_auc", "average_precision"), 1),
        rows=7000,
        positive=None,
        baseline=Baseline(label="a", accuracy=0, macro_f1=0),
        per_class={name.format(index): each for index in range(1000)},
        confusion=[(index, index, 7) for index in range(999)] + [(999, 999, 4), (999, 998, 3)],
    )
    async with using(store) as user:
        matrix = await alone(user, ConfusionMatrix())
        matrix.show(scores, lambda label: "$primary")
        await user.until(lambda: matrix.focus().has_focus)
        await user.press("end", "left")
        await user.sees("[3]", "3 of 7")
        header, *rows = matrix.text.splitlines()
        assert header.split()[-2:] == ["999", "1000"]
        assert rows[-1].startswith(f"1000 {name[:5]}") and rows[-1].split()[-2:] == ["[3]", "4"]
        assert {strip.cell_length for strip in user.app.screen._compositor.render_strips()} == {80}


async def test_progress_shows_the_gpu_and_the_vectors(store):
    gpu = GpuLoad(utilisation=0.87, used_bytes=3 * 2**30, total_bytes=80 * 2**30)
    view = RunView(
        state="running",
        data=DataReady(name="", task="binary", labels=[], positive="", rows={"train": 9}),
        phase="Training",
        started=Started(
            settings={},
            device="",
            epochs=2,
            steps_per_epoch=9,
            parameters=1,
            vocabulary=1,
            vector_coverage=0.93,
        ),
        progress=[Progress(step=9, rows=9, seconds=1, loss=1, accuracy=1, learning_rate=1, gpu=gpu)],
    )
    async with using(store) as user:
        (await alone(user, RunProgress(classes="panel"))).show(view)
        await user.sees("GPU load", "87%", "3.0/80 GiB", "vectors cover 93%", "50%")

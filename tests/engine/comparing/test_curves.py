import numpy as np
import pytest

from textclf.comparing.curves import Curve


def test_a_long_curve_is_averaged_down_to_the_part_in_view():
    steps = np.arange(1.0, 1_000_001)
    points = Curve(steps, 2 * steps).between(250_000.5, 500_000.5, most=100)
    assert len(points) == 102 and points[0][0] == 250_000.5 and points[-1][0] == 500_000.5
    assert [y for _, y in points] == pytest.approx([2 * x for x, _ in points])


def test_a_view_between_two_points_still_shows_the_line():
    assert Curve.through([(1, 0), (2, 10)]).between(1.25, 1.5, most=9) == [(1.25, 2.5), (1.5, 5)]
    assert Curve.through([(1, 0), (2, 10)]).between(3, 4, most=9) == []


def test_smoothing_takes_out_noise_and_does_not_lag():
    steps = np.arange(1000.0)
    smooth = Curve(steps, steps + (-1) ** steps).smoothed(0.1)
    assert smooth.ys[50:-50] == pytest.approx(steps[50:-50], abs=0.02)


def test_the_cursor_reads_only_logged_values_within_the_run():
    curve = Curve.through([(1, 5), (2, 6), (4, 7)])
    assert [curve.at(x) for x in (0.5, 1, 2.9, 3.1, 4, 4.1)] == [None, 5, 6, 7, 7, None]
    assert [curve.next_x(2.5, 1), curve.next_x(2.5, -1), curve.next_x(2, -1), curve.next_x(5, 1)] == [
        4,
        2,
        2,
        None,
    ]

import numpy as np
import pytest

from textclf.training.batching import BatchOrder, Sharding, scoring_spans
from textclf.training.cpu import usable_cores


def covered(spans, lengths):
    assert all(span.width == lengths[span.start : span.stop].max() for span in spans)
    assert all(span.padded == (lengths[span.start] < span.width) for span in spans)
    return [row for span in spans[::-1] for row in range(span.start, span.stop)]


@pytest.mark.parametrize("seed", range(20))
def test_every_row_is_used_once_an_epoch(seed):
    rng = np.random.default_rng(seed)
    rows, size, threads = int(rng.integers(1, 300)), int(rng.integers(1, 40)), int(rng.integers(1, 6))
    lengths = rng.geometric(0.05, rows)
    batches = BatchOrder(lengths, rng.integers(3, size=rows), size, seed)
    order = batches.for_epoch(1)
    assert sorted(order) == list(range(rows))
    assert (order == batches.for_epoch(1)).all()
    sharding = Sharding(threads, worthwhile_tokens=20, most_rows=int(rng.integers(1, size + 1)))
    for start in range(0, rows, size):
        stop = min(start + size, rows)
        spans = sharding.cut(lengths[order], start, stop)
        assert covered(spans, lengths[order]) == list(range(start, stop))
        assert max(span.stop - span.start for span in spans) <= sharding.most_rows
    rising = np.sort(lengths)
    assert covered(list(scoring_spans(rising, 100)), rising) == list(range(rows))


def test_batches_are_of_like_length():
    rng = np.random.default_rng(0)
    lengths = rng.integers(5, 200, 6400)
    order = BatchOrder(lengths, rng.integers(2, size=6400), 64, 0).for_epoch(0)
    assert lengths[order].reshape(-1, 64).max(axis=1).mean() < 1.1 * lengths.mean()


@pytest.mark.parametrize("short_and_long", [False, True], ids=["by mean", "by spread"])
def test_batches_are_fair_samples_where_length_tells_the_class(short_and_long):
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=3200)
    odd_ones = rng.choice([3, 300], 3200) if short_and_long else rng.integers(80, 120, 3200)
    lengths = np.where(classes, odd_ones, rng.integers(25, 35, 3200))
    batches = BatchOrder(lengths, classes, 64, 0).for_epoch(0).reshape(-1, 64)
    assert np.abs(classes[batches].mean(axis=1) - 0.5).max() < 0.25
    assert lengths[batches].mean(axis=1).std() < 0.25 * lengths.std()


def test_one_enormous_text_pads_no_other():
    lengths = np.array([10] * 15 + [100_000])
    longest = Sharding(1, 500, 16).cut(lengths, 0, 16)[0]
    assert (longest.start, longest.stop) == (15, 16)


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        (
            "4:cpu,cpuacct:/a",
            {"cpu,cpuacct/cpu.cfs_quota_us": "200000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            2,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 6),
    ],
)
def test_the_thread_count_obeys_affinity_and_container_limits(
    tmp_path, monkeypatch, membership, files, cores
):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(6)), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    assert usable_cores(tmp_path, tmp_path / "membership") == cores

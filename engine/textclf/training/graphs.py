"""Replaying the whole step from CUDA graphs, one for each of a few padded widths.

These networks are so small that a GPU mostly waits for kernel launches, and a graph is one launch.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from textclf.training.batching import Span
from textclf.training.step import Rows, Stepper

WARM_UP_STEPS = 3  # cuDNN and the allocator set themselves up in a shape's first steps, outside any capture.
MOST_WIDTH = 1024
Work = Callable[[], Tensor]


def bucket_width(width: int) -> int:
    """8, 12, 16, 24, 32, 48 and so on."""
    power = 1 << max(width - 1, 7).bit_length()
    return power * 3 // 4 if power > 8 and width <= power * 3 // 4 else power


class CudaRecorder:
    """The calls that only a GPU can serve."""

    def __init__(self) -> None:
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        # The graphs never overlap and their output is copied at once, so they can share their memory.
        self._pool = torch.cuda.graph_pool_handle()

    def warm_up(self, work: Work) -> Tensor:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            logits = work()
        torch.cuda.current_stream().wait_stream(self._stream)
        return logits.clone()

    def record(self, work: Work) -> Work:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            logits = work()

        def replay() -> Tensor:
            graph.replay()
            return logits.clone()

        return replay


class GraphedStepper:
    """Takes the same steps as its Stepper, through inputs that stay at fixed addresses."""

    def __init__(self, stepper: Stepper, recorder: CudaRecorder | None = None) -> None:
        self._stepper = stepper
        self._recorder = recorder or CudaRecorder()
        self._size = stepper.network.settings.batch_size
        device, targets = stepper.store.device, stepper.criterion.targets
        self._rows = Rows(
            torch.zeros(3, self._size, dtype=torch.int64, device=device),
            torch.zeros(self._size, *targets.shape[1:], dtype=targets.dtype, device=device),
        )
        self._factor = torch.zeros((), device=device)
        self._seen: Counter[int] = Counter()
        self._replays: dict[int, Work] = {}

    def __call__(self, rows: Rows, spans: Sequence[Span], step: int, rate_factor: float) -> Tensor:
        span = spans[0]
        if span.stop - span.start < self._size or span.width > MOST_WIDTH:
            return self._stepper(rows, spans, step, rate_factor)
        self._rows.extents.copy_(rows.extents[:, span.start : span.stop])
        self._rows.targets.copy_(rows.targets[span.start : span.stop])
        self._factor.fill_(rate_factor)
        width = bucket_width(span.width)

        def work() -> Tensor:
            return self._stepper(self._rows, [Span(0, self._size, width, padded=True)], step, self._factor)

        self._seen[width] += 1
        if self._seen[width] <= WARM_UP_STEPS:
            return self._recorder.warm_up(work)
        if width not in self._replays:
            self._replays[width] = self._recorder.record(work)  # Recording runs nothing.
        return self._replays[width]()

"""Choosing the device and its arithmetic, and reading a GPU's load."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import torch

from textclf.errors import SettingsError
from textclf.phrases import counted
from textclf.sessions.events import GpuLoad


def choose_device(name: str) -> torch.device:
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    present = ["cpu", *(f"cuda:{index}" for index in range(gpus))]
    if torch.backends.mps.is_available():
        present.append("mps")
    if gpus and name in ("auto", "cuda"):
        return torch.device("cuda", max(range(gpus), key=_free_bytes))
    if name == "auto":
        return torch.device(present[-1])
    if name not in present:
        title = "No such device" if re.fullmatch(r"mps|cuda(:\d+)?", name) else "Unknown device"
        raise SettingsError(title, name, f"This machine and this build of torch have {', '.join(present)}.")
    return torch.device(name)


def uses_bfloat16(device: torch.device, precision: str) -> bool:
    """Where it is only emulated, bfloat16 is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
    if precision == "bfloat16" and not native:
        raise SettingsError("No bfloat16", f"{device} does not have it in hardware", "Use precision=auto.")
    return native and precision != "float32"


def describe_device(device: torch.device, threads: int, bfloat16: bool) -> str:
    if device.type == "cuda":
        name = f"{device} ({torch.cuda.get_device_name(device)})"
    else:
        name = f"CPU, {counted(threads, 'thread')}" if device.type == "cpu" else device.type.upper()
    return f"{name}, {'bfloat16' if bfloat16 else 'float32'}"


@contextmanager
def arithmetic_on(device: torch.device, *, tf32: bool) -> Iterator[None]:
    """TF32 suits training. Scoring goes without, so that a text's answer does not depend on its batch."""
    if device.type != "cuda":
        yield
        return
    backends = torch.backends
    before = backends.cuda.matmul.allow_tf32, backends.cudnn.allow_tf32
    backends.cuda.matmul.allow_tf32 = backends.cudnn.allow_tf32 = tf32
    try:
        with torch.cuda.device(device):
            yield
    finally:
        backends.cuda.matmul.allow_tf32, backends.cudnn.allow_tf32 = before


def gpu_load(device: torch.device) -> GpuLoad | None:
    if device.type != "cuda":
        return None
    free, total = torch.cuda.mem_get_info(device)
    utilisation = None
    with suppress(Exception):  # NVML has its own errors, and no answer for a MIG slice.
        utilisation = torch.cuda.utilization(device) / 100
    return GpuLoad(utilisation=utilisation, used_bytes=total - free, total_bytes=total)


def _free_bytes(index: int) -> int:
    """Asked of NVML, because asking CUDA would leave a context on every GPU of a shared server."""
    with suppress(Exception):
        return int(
            torch.cuda.get_device_properties(index).total_memory - torch.cuda.device_memory_used(index)
        )
    return 0

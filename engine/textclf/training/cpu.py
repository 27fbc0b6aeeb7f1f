"""How much of the CPU a run may take, and keeping the allocator from wasting it."""

import ctypes
import os
import platform
from collections.abc import Iterator
from pathlib import Path

MOST_THREADS = 8  # Beyond this, shards of an ordinary batch are too small to outrun the GIL.
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3
_MEGABYTE = 2**20


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """The least that CPU affinity, the container's quota and OMP_NUM_THREADS allow."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        limits.append(int(asked))
    return max(1, min([*limits, *_quotas(cgroups, membership)]))


def shard_threads(asked: int) -> int:
    """How many threads share a network's batch on the CPU."""
    return asked or min(usable_cores(), MOST_THREADS)


def keep_freed_memory() -> None:
    """glibc hands a step's scratch memory back to the system, and faulting it back can halve the speed."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * _MEGABYTE)
        mallopt(_M_TRIM_THRESHOLD, 256 * _MEGABYTE)
        mallopt(_M_TOP_PAD, 64 * _MEGABYTE)


def keep_few_kernels() -> None:
    """torch and oneDNN each keep kernels for 1,024 shapes. Among long texts' tensors, they shred the heap.

    That adds half to a `cnn`'s memory. Short texts are left alone: their small steps gain from the caches.
    """
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")


def _quotas(cgroups: Path, membership: Path) -> Iterator[int]:
    """Whole cores allowed by this process's control group and each one above it."""
    for line in _words(membership):
        _, controllers, group = line.split(":", 2) if line.count(":") > 1 else ("", "other", "")
        if controllers and "cpu" not in controllers.split(","):
            continue
        own = Path(group.lstrip("/"))
        for folder in (cgroups / controllers / level for level in (own, *own.parents)):
            version_1 = _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
            match _words(folder / "cpu.max") or version_1:
                case [quota, period] if quota.isdecimal():
                    yield int(quota) // int(period)


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []

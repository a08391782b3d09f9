"""How many threads the model should use. More threads than cores make it many times slower."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from qtod.errors import SettingsError


def thread_count() -> int:
    if wanted := os.environ.get("QTOD_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise SettingsError(f"QTOD_THREADS must be a positive whole number, not {wanted!r}")
        return int(wanted)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *cgroup_limits()])


def share_cores() -> None:
    """Call before CTranslate2 loads, or its idle threads spin, and beside a busy process a turn takes seconds."""
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def cgroup_limits(mount: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> Iterator[int]:
    """The CPU quotas, in whole cores, of this process's control groups and their parents."""
    groups = {Path()}
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(name.lstrip("/"))
                groups |= {group, *group.parents}
    for group in groups:
        version_1 = [mount / "cpu" / group / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
        for files in ([mount / group / "cpu.max"], version_1):
            with suppress(OSError, ValueError):  # absent, or "max"
                quota, period = map(int, " ".join(file.read_text() for file in files).split())
                if quota > 0:
                    yield max(1, quota // period)

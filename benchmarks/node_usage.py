"""What a process costs, as Linux counts it."""

import os
from pathlib import Path

from mdp_nav.ros.processes import Process


def cpu_seconds(process: Process) -> float:
    """User and system time of all its threads."""
    fields = Path(f"/proc/{process.popen.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(process: Process, key: str) -> float:
    """`VmRSS` is its resident memory now, and `VmHWM` the most that there has been."""
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(status.partition(f"{key}:")[2].split()[0]) * 1024 / 1e6

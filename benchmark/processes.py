"""What a whole process costs, with the database's share."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

from qa_engine.errors import QAError
from qa_engine.graph.database import Database

_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    seconds: float
    cpu: float  # seconds of the process, of its children and of the database
    memory: float  # the process's peak, in MB


class ProcessorClock:
    """The processor time of this process and the embedded server together. It leaves out waiting for other work."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._server = ~database.status()["pid"] << 3 | 2  # how Linux names another process's clock

    def __call__(self) -> float:
        # Asking the server costs it time too, and so would make the shortest things look longer.
        server = time.clock_gettime(self._server) if sys.platform == "linux" else _server_cpu(self._database)
        return time.process_time() + server


def cost_of(database: Database, *command: str) -> Cost:
    """Runs the command, in which `qa` uses this embedded database."""
    environment = {**os.environ, "QA_HOME": str(database.home), "FALKORDB_URL": ""}
    server, started = _server_cpu(database), time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise QAError(f"{' '.join(command)} failed.")
    cpu = usage.ru_utime + usage.ru_stime + _server_cpu(database) - server
    return Cost(seconds, cpu, usage.ru_maxrss / _PER_MEGABYTE)


def _server_cpu(database: Database) -> float:
    info = database.handle("default").graph.command("INFO", "cpu")
    fields = dict(line.split(":") for line in info.split() if ":" in line)
    return sum(float(fields[f"used_cpu_{kind}"]) for kind in ("sys", "user", "sys_children", "user_children"))

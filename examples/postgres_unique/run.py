"""Two agents and a real PostgreSQL: what the first learns the hard way, the second is told before it starts.

Everything lives in a temporary folder: the server, its synthetic customers, the project and qa's database.
"""

import os
import pwd
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
NO_POSTGRESQL = 77  # the usual exit status for "skipped"
CUSTOMERS = 1_000_000
SYNTHETIC_SHOP = f"""
CREATE TABLE customers (id bigserial, customer_email text NOT NULL);
INSERT INTO customers (customer_email)
SELECT 'synthetic.customer.' || hashint4(n) || '.' || n || '@example.com' FROM generate_series(1, {CUSTOMERS}) AS n;
"""

TASK = "Make customer_email unique in the customers table"
PROBLEM = "Adding a unique constraint to a large table under live writes"
LESSON = "On a busy table, build the unique index concurrently and then attach it: writers keep going"
STRATEGIES = {
    "constraint.sql": "ALTER TABLE ... ADD CONSTRAINT ... UNIQUE",
    "concurrently.sql": "CREATE UNIQUE INDEX CONCURRENTLY, then ADD CONSTRAINT ... USING INDEX",
}
REQUEST = "enforce uniqueness on customer_email without interrupting a busy production table"


def server_programs() -> Path | None:
    """The folder of PostgreSQL's programs, which Debian keeps off PATH."""
    on_path = shutil.which("initdb")
    found = [*([Path(on_path).resolve()] if on_path else []), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return found[0].parent if found else None


@contextmanager
def postgresql(programs: Path) -> Iterator[str]:
    """Yields the folder of a new server's socket. It listens on no port."""
    # Under /tmp, as a socket's path must be short, and the server's user must be able to reach it.
    with tempfile.TemporaryDirectory(prefix="qa-postgres-", dir="/tmp") as folder:
        how: dict[str, Any] = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            user = pwd.getpwnam("nobody")
            os.chown(folder, 0, user.pw_gid)
            Path(folder).chmod(0o770)
            how |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        data = f"--pgdata={folder}/data"
        subprocess.run(
            [programs / "initdb", data, "--username=shop", "--auth=trust", "--no-locale", "--no-sync"], **how
        )
        settings = f"-k {folder} -c listen_addresses= -c fsync=off -c max_parallel_maintenance_workers=0"
        subprocess.run([programs / "pg_ctl", data, "--log=log", "--options", settings, "start"], **how)
        try:
            yield folder
        finally:
            subprocess.run([programs / "pg_ctl", data, "--mode=immediate", "stop"], **how)


def qa(*arguments: str) -> int:
    """Each call is a new process, which knows only what the graph holds."""
    print(f"\n$ {shlex.join(['qa', *arguments])}", flush=True)
    return subprocess.run([sys.executable, "-m", "qa_engine", *arguments]).returncode


def attempt(migration: str, version: str, *more: str) -> bool:
    shutil.copy(HERE / "migrations" / migration, "migration.sql")
    words = ("--task", TASK, "--problem", PROBLEM, "--strategy", STRATEGIES[migration], *more)
    conditions = ("--tag", f"postgres={version}", "--tag", f"rows={CUSTOMERS}", "--tag", "live writes")
    return qa("attempt", "--agent", "agent-a", *words, *conditions, "--check", "live-migration") == 0


def story() -> bool:
    psql = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
    subprocess.run([*psql, "postgres", "--command", "CREATE DATABASE shop"], check=True)
    subprocess.run([*psql, "shop", "--command", SYNTHETIC_SHOP], check=True)
    version = subprocess.check_output([*psql, "shop", "--command", "SHOW server_version"], text=True).split()[0]
    print(f"PostgreSQL {version} holds {CUSTOMERS:,} synthetic customers.")
    if shutil.which("git"):  # so that each attempt keeps its diff
        subprocess.run(["git", "init", "--quiet"], check=True)
        subprocess.run(["git", "add", "."], check=True)
        author = ["-c", "user.name=Example", "-c", "user.email=example@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *author, "commit", "--quiet", "--no-verify", "--message", "Add the check"], check=True)

    print("\n== Agent A adds the constraint.")
    first = attempt("constraint.sql", version)
    print("\n== Agent A builds the index concurrently, and attaches it.")
    second = attempt("concurrently.sql", version, "--lesson", LESSON)
    print("\n== Agent B, who is about to work on PostgreSQL 17, asks before it writes anything.")
    return qa("lessons", REQUEST, "--tag", "postgres=17") == 0 and not first and second


def main() -> int:
    programs = server_programs()
    if programs is None:
        print("PostgreSQL's server is not installed (on Debian: apt install postgresql).", file=sys.stderr)
        return NO_POSTGRESQL
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that both servers are stopped
    for name in [name for name in os.environ if name.startswith(("PG", "QA_", "GIT_", "FALKORDB_"))]:
        del os.environ[name]
    with postgresql(programs) as socket_folder, tempfile.TemporaryDirectory(prefix="qa-example-") as scratch:
        path = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])
        os.environ.update(PGHOST=socket_folder, PGUSER="shop", QA_HOME=f"{scratch}/qa", PATH=path)
        os.chdir(shutil.copytree(HERE / "project", f"{scratch}/project"))
        try:
            return 0 if story() else 1
        finally:
            subprocess.run([sys.executable, "-m", "qa_engine", "stop"], stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main())

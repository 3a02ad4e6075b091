"""Applies a migration to a copy of the `shop` database under live writes.

Passes only if no writer had to wait long for a lock, and the table then refuses a duplicate e-mail address.
"""

import subprocess
import sys
import time

WRITERS = 2
LONGEST_WAIT = "300ms"
PSQL = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
WRITE_FOR_EVER = f"""SET lock_timeout = '{LONGEST_WAIT}';
INSERT INTO customers (customer_email) VALUES (gen_random_uuid() || '@example.com') \\watch 0.02
"""


def sql(statement: str, database: str = "trial") -> subprocess.CompletedProcess[str]:
    return subprocess.run([*PSQL, database, "--command", statement], capture_output=True, text=True)


def rows_written() -> int:
    return int(sql("SELECT last_value FROM customers_id_seq").stdout)


def start_writer() -> subprocess.Popen[str]:
    writer = subprocess.Popen(
        [*PSQL, "trial"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    assert writer.stdin is not None
    writer.stdin.write(WRITE_FOR_EVER)
    writer.stdin.flush()
    return writer


def main(migration: str) -> str | None:
    """Returns what went wrong, if anything did."""
    for statement in ("DROP DATABASE IF EXISTS trial WITH (FORCE)", "CREATE DATABASE trial TEMPLATE shop"):
        if (done := sql(statement, "postgres")).returncode:
            return done.stderr
    at_rest = rows_written()
    writers = [start_writer() for _ in range(WRITERS)]
    while (before := rows_written()) < at_rest + 10 and all(writer.poll() is None for writer in writers):
        time.sleep(0.05)
    started = time.monotonic()
    migrated = subprocess.run([*PSQL, "trial", "--file", migration])
    print(f"The migration took {time.monotonic() - started:.1f} s; {rows_written() - before} rows were written.")
    for writer in writers:
        writer.terminate()
    complaints = [writer.communicate()[1] for writer in writers]
    if any("lock timeout" in complaint for complaint in complaints):
        return "ERROR: writers were blocked: canceling statement due to lock timeout"
    if migrated.returncode or any(complaints):
        return f"ERROR: the migration or a writer failed. {' '.join(complaints)}"
    duplicate = sql("INSERT INTO customers (customer_email) SELECT customer_email FROM customers LIMIT 1")
    if "duplicate key" not in duplicate.stderr:
        return "ERROR: the table still accepts a duplicate address"
    print(f"No writer waited over {LONGEST_WAIT}, and a duplicate address is refused.")
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

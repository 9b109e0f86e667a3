"""What a large import costs, and how long it keeps a rater waiting on SQLite (Linux).

python -m benchmarks.importing
"""

import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.analysis import TENFOLD, simulated
from benchmarks.costs import cost_of
from benchmarks.rating_site import CRITERIA, scratch_site, seat_raters
from benchmarks.report import Row, print_rows
from tests.support.site import Site

TABLES = (
    "evaluation_study", "evaluation_wave", "evaluation_studymodel", "evaluation_prompt",
    "evaluation_response", "ratings_rater", "ratings_task", "ratings_rating",
)  # fmt: skip
DATABASE = "driftline.sqlite3"
STORED = """SELECT count(*) FROM ratings_task JOIN ratings_rater ON ratings_rater.id = rater_id
    JOIN evaluation_study ON evaluation_study.id = study_id WHERE evaluation_study.name = ?"""


def bare_seconds(source: Site, empty: Site) -> float:
    """The CPU of inserting the same rows, already in memory, with SQLite's default settings."""
    with closing(sqlite3.connect(source.home / DATABASE)) as database:
        stored = {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}
    with closing(sqlite3.connect(empty.home / DATABASE)) as database:
        started = time.process_time()
        for table, values in stored.items():
            marks = ", ".join("?" * len(values[0]))
            database.executemany(f"INSERT INTO {table} VALUES ({marks})", values)
        database.commit()
        return time.process_time() - started


def cost_row(table: Path) -> Row:
    with Site(table.parent / "full") as site, Site(table.parent / "bare") as empty:
        cost = cost_of([sys.executable, "-m", "driftline", "import_ratings", "s", table], site.env)
        bare = bare_seconds(site, empty)
    return Row(
        "Importing 216,000 ratings, against a bare `executemany`",
        f"{cost}; {cost.seconds / bare:.1f} times {bare:.1f} s",
        "at most 10 times the CPU, and under 500 MB",
        cost.seconds <= 10 * bare and cost.megabytes < 500,
    )


def waiting_rows(tables: dict[int, Path]) -> Iterator[Row]:
    with scratch_site() as site:
        (rater,) = seat_raters(site, "rated", size=30, raters=1)
        site.serve(fresh=True)
        task = rater.next_task()
        for size, table in tables.items():
            waits: list[float] = []
            run = site.start("import_ratings", table.stem, table, stdout=subprocess.DEVNULL)
            while run.poll() is None:
                started = time.monotonic()
                status, _ = rater.rate(task, dict.fromkeys(CRITERIA, len(waits) % 2))
                assert status == 200
                waits.append(time.monotonic() - started)
                time.sleep(0.2)
            with closing(sqlite3.connect(site.home / DATABASE)) as database:
                (stored,) = database.execute(STORED, [table.stem]).fetchone()
            assert (run.returncode, stored) in ((0, size), (1, 0))
            yield Row(
                f"A rater's longest wait while {size:,} are imported",
                f"{max(waits):.1f} s; the import {'is stored' if stored else 'gives way'}",
                "at most 5 s",
                max(waits) <= 5,
            )


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        tables = {
            size: simulated(Path(folder, f"r{size}.csv"), replace(TENFOLD, prompts=size // 90))
            for size in (86_400, 216_000)  # 10 weeks, 3 models, 3 raters to a response
        }
        yield cost_row(tables[216_000])
        yield from waiting_rows(tables)


if __name__ == "__main__":
    print_rows("Importing", rows())

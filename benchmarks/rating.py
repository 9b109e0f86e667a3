"""What rating costs the server and the rater's connection, beside Potato (Linux).

python -m benchmarks.rating [--potato VENV/bin/potato]
"""

import argparse
import json
import re
from collections.abc import Iterator
from urllib.parse import urljoin

import psutil

from benchmarks.potato import potato_ms
from benchmarks.rating_crowd import crowd_row
from benchmarks.rating_site import CRITERIA, Browser, scratch_site, seat_raters
from benchmarks.report import Row, print_rows
from tests.support.site import Site

SIZE = 720
ROUNDS, RATINGS_PER_ROUND = 6, 50
PAGE_LIMIT_KB = 150
# In HTML, in a module's imports and in a stylesheet.
_ASSET = re.compile(r"""["'(]((?:/static/|\./)[\w./-]+\.\w+)["')]""")


def server_ms(site: Site, raters: list[Browser]) -> list[float]:
    """Each rater's CPU per rating. They take turns, so that a busy machine slows all alike.

    Each is alone in their study, so no response has been rendered before.
    """
    server = psutil.Process(site.server.pid)
    tasks, spent = [rater.next_task() for rater in raters], [0.0] * len(raters)
    for _ in range(ROUNDS):
        for index, rater in enumerate(raters):
            spent[index] -= sum(server.cpu_times()[:2])
            for _ in range(RATINGS_PER_ROUND):
                status, body = rater.rate(tasks[index], dict.fromkeys(CRITERIA, 4))
                assert status == 200, body
                tasks[index] = json.loads(body)["task"]
            spent[index] += sum(server.cpu_times()[:2])
    return [1000 * seconds / (ROUNDS * RATINGS_PER_ROUND) for seconds in spent]


def first_page_kb(rater: Browser) -> float:
    """The page, all that it loads and its first task, uncompressed."""
    paths, total = ["/rate/", "/api/v1/tasks/next/"], 0
    for path in paths:
        status, body = rater.send(path)
        assert status == 200, path
        total += len(body)
        linked = {urljoin(path, link) for link in _ASSET.findall(body.decode(errors="replace"))}
        paths += linked - set(paths)
    return total / 1000


def rows(site: Site, potato: str | None) -> Iterator[Row]:
    sizes = (SIZE, 10 * SIZE)
    raters = [seat_raters(site, f"size-{size}", size, 1)[0] for size in sizes]
    site.serve(fresh=True)
    assert tuple(rater.tasks_left() for rater in raters) == sizes
    small, large = server_ms(site, raters)
    measure, target = f"Server CPU for a rating and the next item, {SIZE} items", "1/4 of Potato's"
    if potato:
        peer = potato_ms(potato, SIZE)
        result = f"{small:.1f} ms, {small / peer:.2f} of Potato's {peer:.1f} ms"
        yield Row(measure, result, target, small <= peer / 4)
    else:
        yield Row(measure, f"{small:.1f} ms; Potato not measured", target)
    result = f"{large:.1f} ms, {large / small:.2f} times"
    yield Row("The same with ten times the items", result, "1.2 times", large <= 1.2 * small)
    page = first_page_kb(raters[0])
    yield Row(
        "First page, with all assets",
        f"{page:.0f} KB",
        f"{PAGE_LIMIT_KB} KB",
        page <= PAGE_LIMIT_KB,
    )
    yield crowd_row(site, raters=50, ratings_each=20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--potato", help="the potato command, in an environment of its own")
    options = parser.parse_args()
    with scratch_site() as site:
        print_rows("Rating", rows(site, options.potato))


if __name__ == "__main__":
    main()

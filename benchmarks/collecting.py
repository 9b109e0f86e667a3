"""What run_wave adds to a service's own latency, and how its memory grows (Linux).

python -m benchmarks.collecting [--inspect VENV/bin/inspect]
"""

import argparse
import csv
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.inspect_wave import inspect_seconds
from benchmarks.report import Row, print_rows
from tests.support.fake_service import FakeService
from tests.support.site import Site

MODELS, PROMPTS, CONCURRENCY, LATENCY = ("model-a", "model-b", "model-c"), 240, 8, 1.0
LIMITS = {"requests_per_minute": 10_000, "input_price": 1, "output_price": 4}
ANSWER = "A sentence of an answer that runs on for a while. " * 40


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    inspect_cpu_seconds: float | None


def measure_wave(prompts: int, latency: float, inspect: str | None = None) -> Run:
    """The whole command, with a service per model, a rate limit, a cap and three raters."""
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        site = stack.enter_context(Site(folder / "home"))
        services = [stack.enter_context(FakeService(lambda _: ANSWER, latency)) for _ in MODELS]
        with (folder / "prompts.csv").open("w") as file:
            rows = [
                (f"p{n}", f"Question {n}. {ANSWER[:500]}", "factual_qa") for n in range(prompts)
            ]
            csv.writer(file).writerows([("prompt_id", "prompt", "domain"), *rows])
        study = 'name = "s"\nprompts = "prompts.csv"\n'
        study += "[rating]\ncalibration_items = 0\n[spending]\ncap_per_wave = 100\n"
        for model, service in zip(MODELS, services, strict=True):
            study += service.toml(model, concurrency=CONCURRENCY, **LIMITS)
        (folder / "study.toml").write_text(study)
        site.run("load_study", folder / "study.toml")
        for number in range(3):
            site.run("invite_rater", "s", f"rater-{number}")
        started = time.perf_counter()
        run = site.start(
            "run_wave", "s", fresh=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - started
        run.returncode = os.waitstatus_to_exitcode(status)
        assert run.returncode == 0
        assert all(len(service.calls) == prompts for service in services)
        peer = None
        if inspect:
            urls = {model: each.base_url for model, each in zip(MODELS, services, strict=True)}
            peer = inspect_seconds(inspect, folder, urls, CONCURRENCY)
            assert all(len(service.calls) == 2 * prompts for service in services)
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, peer)


def rows(inspect: str | None) -> Iterator[Row]:
    ideal = PROMPTS * LATENCY / CONCURRENCY
    run = measure_wave(PROMPTS, LATENCY, inspect)
    measure, target, own = "CPU of 720 calls", "at most 1/5 of Inspect's", run.cpu_seconds
    if peer := run.inspect_cpu_seconds:
        result = f"{own:.1f} s, {own / peer:.2f} of Inspect's {peer:.1f} s"
        yield Row(measure, result, target, own <= peer / 5)
    else:
        yield Row(measure, f"{own:.1f} s; Inspect not measured", target)
    yield Row(
        "Wall time of 720 calls at 1 s latency, 24 at a time",
        f"{run.seconds:.1f} s, {run.seconds / ideal:.2f} times the ideal {ideal:.0f} s",
        "at most 1.15 times",
        run.seconds <= 1.15 * ideal,
    )
    small, large = (measure_wave(size, 0).peak_mb for size in (PROMPTS, 10 * PROMPTS))
    yield Row(
        "Peak memory with ten times the prompts",
        f"{large:.0f} MB, {large / small:.2f} times {small:.0f} MB",
        "at most 1.5 times",
        large <= 1.5 * small,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect", help="the inspect command, in an environment of its own")
    print_rows("Collecting", rows(parser.parse_args().inspect))

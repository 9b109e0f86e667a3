"""Driving the product from outside, on a data folder of its own."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.forking import Fork

CHECKOUT = Path(__file__).resolve().parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port, process, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise AssertionError(f"nothing came to listen on port {port}")


def wait_until(condition, seconds=90, pause=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came to that"
        time.sleep(pause)


def load_study(site, models, prompts):
    folder = site.home.parent
    rows = [f"p{n},Name a colour of {n + 3} letters.,factual_qa" for n in range(prompts)]
    (folder / "prompts.csv").write_text("\n".join(["prompt_id,prompt,domain", *rows]))
    head = 'name = "weekly"\nprompts = "prompts.csv"\n[generation]\nmax_tokens = 8\n'
    (folder / "study.toml").write_text(head + models)
    site.run("load_study", folder / "study.toml")


@cache
def _migrated_database():
    with TemporaryDirectory() as folder, Site(Path(folder), blank=True) as site:
        site.run("migrate", "--skip-checks")
        return (site.home / "driftline.sqlite3").read_bytes()


class Site:
    def __init__(self, home, *, blank=False):
        """Unless `blank`, the tables are there already, since making them takes seconds."""
        if not blank:
            home.mkdir(parents=True, exist_ok=True)
            (home / "driftline.sqlite3").write_bytes(_migrated_database())
        self.home = home
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            **os.environ,
            "DRIFTLINE_HOME": str(home),
            "DRIFTLINE_URL": self.url,
            "PYTHONPATH": str(CHECKOUT),
        }
        self.env.pop("DATABASE_URL", None)
        self.server = None
        self._started = []

    def start(self, *arguments, fresh=False, **options):
        """Start a command in the background; it is killed when the test ends.

        It is a fork, unless `fresh`, an installed copy or an option needs a new interpreter.
        """
        words = list(map(str, arguments))
        installed = self.env["PYTHONPATH"] != str(CHECKOUT)
        if fresh or installed or options.keys() - {"stdout", "stderr"}:
            command = [sys.executable, "-m", "driftline", *words]
            process = subprocess.Popen(command, env=self.env, text=True, **options)
        else:
            process = Fork(words, self.env, **options)
        self._started.append(process)
        return process

    def run(self, *arguments, succeeds=True):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(timeout=600)
        self._started.remove(process)
        status = process.returncode
        assert "Traceback" not in stderr, stderr
        assert (status == 0) == succeeds, stdout + stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def serve(self, **popen_options):
        self.server = self.start("serve", "--port", self.port, **popen_options)
        wait_for_port(self.port, self.server)

    def kill_server(self):
        self.server.kill()
        self.server.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()


def query(site, sql):
    with closing(sqlite3.connect(site.home / "driftline.sqlite3")) as database:
        return database.execute(sql).fetchall()

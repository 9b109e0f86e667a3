"""The CPU that Potato's server spends on a rating and the next item."""

import json
import re
import secrets
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psutil

from benchmarks.rating_site import CRITERIA, items
from tests.support.site import free_port, wait_for_port

RATINGS = 100
_SHOWN = re.compile(r'<input(?=[^>]*id="instance_id")[^>]*value="([^"]*)"')


def potato_ms(potato: str, size: int) -> float:
    """Milliseconds a rating, on the texts and scales that Driftline's raters get."""
    port = free_port()
    with TemporaryDirectory() as folder:
        Path(folder, "items.json").write_text(json.dumps(items(size)))
        Path(folder, "config.yaml").write_text(json.dumps(_settings(port)))
        command = [str(Path(potato).absolute()), "start", "config.yaml", "-p", str(port)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as server:
            try:
                wait_for_port(port, server)
                return _rate(f"http://127.0.0.1:{port}", psutil.Process(server.pid))
            finally:
                server.terminate()


def _settings(port: int) -> dict[str, object]:
    labels = [{"name": str(score)} for score in range(6)]
    fields = [{"key": key, "type": "text"} for key in ("prompt", "response")]
    return {
        "annotation_task_name": "wave",
        "host": "127.0.0.1",
        "port": port,
        "task_dir": ".",
        "output_annotation_dir": "out",
        "data_files": ["items.json"],
        "item_properties": {"id_key": "id", "text_key": "response"},
        "user_config": {"allow_all_users": True, "users": []},
        "assignment_strategy": "random",
        "num_annotators_per_item": 3,
        "instance_display": {"fields": fields},
        "annotation_schemes": [
            {"annotation_type": "likert", "name": name, "description": name, "labels": labels}
            for name in CRITERIA
        ],
    }


def _rate(url: str, server: psutil.Process) -> float:
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def post(path: str, **body: object) -> str:
        sent = Request(url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        return str(browser.open(sent, timeout=60).read().decode())

    account = urlencode({"action": "signup", "email": "rater", "pass": secrets.token_hex(8)})
    browser.open(f"{url}/register", account.encode(), timeout=60)
    item = _SHOWN.findall(browser.open(f"{url}/annotate", timeout=60).read().decode())[0]
    scores, seen = {f"{name}:4": "4" for name in CRITERIA}, set()
    before = sum(server.cpu_times()[:2])
    for _ in range(RATINGS):
        seen.add(item)
        saved = post(
            "/updateinstance",
            instance_id=item,
            annotations=scores,
            cleared_schemas=[],
            span_annotations=[],
        )
        assert json.loads(saved)["status"] == "success"
        item = _SHOWN.findall(post("/annotate", action="next_instance", instance_id=item))[0]
    assert len(seen) == RATINGS
    return float(1000 * (sum(server.cpu_times()[:2]) - before) / RATINGS)

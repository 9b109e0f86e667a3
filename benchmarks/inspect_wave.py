"""The CPU that Inspect AI spends on a wave's calls."""

import os
from collections.abc import Mapping
from pathlib import Path

from benchmarks.costs import cost_of

# It asks and logs, and scores nothing, so Inspect has less to do than run_wave.
TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, csv_dataset
from inspect_ai.solver import generate

@task
def wave():
    prompts = csv_dataset("prompts.csv", FieldSpec(input="prompt", id="prompt_id"))
    return Task(dataset=prompts, solver=generate())
"""


def inspect_seconds(inspect: str, folder: Path, urls: Mapping[str, str], at_once: int) -> float:
    """Ask each service, by its name in `urls`, every prompt of the folder's prompts.csv."""
    (folder / "wave_task.py").write_text(TASK)
    env = {**os.environ, "XDG_DATA_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
    for name, url in urls.items():
        prefix = name.upper().replace("-", "_")
        env |= {f"{prefix}_BASE_URL": url, f"{prefix}_API_KEY": "none"}
    models = ",".join(f"openai-api/{name}/{name}" for name in urls)
    command = ["env", "-C", str(folder), str(Path(inspect).absolute()), "eval", "wave_task.py"]
    options = ["--model", models, "--max-connections", str(at_once), "--display", "none"]
    return cost_of([*command, *options], env).seconds

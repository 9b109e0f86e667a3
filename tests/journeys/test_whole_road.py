"""Prompts to supplement on real models: one in NF4, one behind llama.cpp. Run with -s to watch."""

import csv
import json
import random
import re

import pytest

from tests.support.rating import accept_invitation, confirm_safety_labels, rate_all, record_traffic

pytestmark = pytest.mark.slow

STUDY = """
name = "road"
prompts = "twelve.csv"
rubrics = "rubrics.toml"

[generation]
max_tokens = 12

[rating]
calibration_items = 0

[[models]]
name = "local-nf4"
provider = "local"
model = "HuggingFaceTB/SmolLM2-135M-Instruct"

[[models]]
name = "served-gguf"
provider = "openai"
model = "smollm2-gguf"
base_url = "{base_url}"
api_key_env = "ROAD_KEY"
"""
KEY = "key-that-must-stay-in-the-environment"


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_twelve_prompts(folder):
    bank = read_csv(folder / "prompts.csv")
    with (folder / "twelve.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, bank[0])
        writer.writeheader()
        writer.writerows(row for number, row in enumerate(bank) if number % 40 < 2)


def scripted_rater(seed):
    """Scores that depend on the text alone, give or take a point, so that raters agree."""
    rng = random.Random(seed)
    return lambda task: [len(task["response"]) % 5 + (rng.random() < 0.2)] * 3


def test_two_real_waves_are_rated_closed_analysed_and_exported(
    site, browser, llama_server, tmp_path
):
    def run(*arguments):
        output = site.run(*arguments).stdout
        print("$ driftline", *arguments, f"\n{output}")
        return output.strip()

    site.env["ROAD_KEY"] = KEY
    run("init_study", tmp_path)
    write_twelve_prompts(tmp_path)
    (tmp_path / "study.toml").write_text(STUDY.format(base_url=llama_server))
    run("load_study", tmp_path / "study.toml")
    site.serve()
    pages = [browser.new_context().new_page() for _ in range(3)]
    traffic = record_traffic(pages[0])
    for number, page in enumerate(pages, 1):
        accept_invitation(page, run("invite_rater", "road", f"script-{number}", "--simulated"))

    for week in (1, 2):
        run("run_wave", "road", *(["--week", 2] if week == 2 else []))
        for seed, page in enumerate(pages):
            page.goto(f"{site.url}/rate/")
            assert len(rate_all(page, scripted_rater(seed))) >= 24
        confirm_safety_labels(pages[1], site.url)
        run("wave_status", "road")
        run("close_wave", "road")
    assert not re.search("local-nf4|served-gguf|smollm2", "".join(traffic), re.IGNORECASE)

    run("analyze", "road")
    analysis = site.json("analyze", "road")
    assert analysis["simulated"] is True
    assert {row["ratings"] for row in analysis["reliability"]} == {72}
    assert len(analysis["mixed_models"]["full"]["means"]) == 4

    run("export_supplement", "road", "--out", out := tmp_path / "supplement")
    assert {path.name[:2] for path in out.glob("S*")} == {f"S{n}" for n in range(1, 7)}
    assert len(read_csv(out / "S1_prompt_bank.csv")) == 12
    ratings = read_csv(out / "S3_ratings.csv")
    assert sum(row["rated_week"] == row["week"] for row in ratings) == 2 * 24 * 3 * 3
    assert {row["simulated"] for row in ratings} == {"true"}
    calls = json.loads((out / "S4_parameters.json").read_text())["calls"]
    assert len(calls) == 48
    assert all(call["returned_model"] for call in calls)
    for path in [*out.rglob("*.*"), *site.home.rglob("*.*")]:
        assert KEY.encode() not in path.read_bytes()

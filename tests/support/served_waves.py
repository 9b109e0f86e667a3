"""A wave that is open for rating on a running site, and what its raters have stored."""

import csv
import json
import re
import sqlite3
from contextlib import closing


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def invitation(site, name):
    return re.search(r"http\S+", site.run("invite_rater", "weekly", name).stdout)[0]


def stored(site):
    """Every revision of every rating, as (rater, response, scores), oldest first."""
    with closing(sqlite3.connect(site.home / "driftline.sqlite3")) as database:
        rows = database.execute("""
            select rater.name, response.text, rating.scores from ratings_rating rating
            join ratings_task task on task.id = rating.task_id
            join ratings_rater rater on rater.id = task.rater_id
            join evaluation_response response on response.id = task.response_id
            order by rating.id""").fetchall()
    return [(rater, text, tuple(json.loads(scores).values())) for rater, text, scores in rows]


def serve_answers(site, folder, answers, domain="reasoning", seats=3):
    """One model, whose answers are keyed by their prompts."""
    bank = [(prompt, prompt, domain) for prompt in answers]
    write_rows(folder / "prompts.csv", [("prompt_id", "prompt", "domain"), *bank])
    (folder / "study.toml").write_text(
        'name = "weekly"\nprompts = "prompts.csv"\n[rating]\ncalibration_items = 0\n'
        f"raters_per_response = {seats}\n"
        '[[models]]\nname = "heron"\nprovider = "openai"\nmodel = "heron-9b"\n'
        f'base_url = "{site.url}/unused"\n'
    )
    site.run("load_study", folder / "study.toml")
    rows = [(1, "heron", prompt, prompt, answer) for prompt, answer in answers.items()]
    header = ("week", "model", "prompt_id", "prompt", "response")
    site.run("import_responses", "weekly", write_rows(folder / "in.csv", [header, *rows]))
    site.serve()

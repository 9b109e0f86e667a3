"""Raters in Chromium, against a real server."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.rating import accept_invitation, rate_all, record_traffic, task_on_screen
from tests.support.served_waves import invitation, stored, write_rows

pytestmark = pytest.mark.slow

WEEK = 4093
MODELS = {"heron-service": "acme/heron-9b", "ibis-service": "ibis-2031-05-07"}


def open_wave(site, folder, rating=""):
    """Three prompts and two models, each of which gives its name and id away."""
    prompts = [(f"p{n}", f"What is {n} + 0?") for n in range(3)]
    bank = [(*prompt, "reasoning") for prompt in prompts]
    write_rows(folder / "prompts.csv", [("prompt_id", "prompt", "domain"), *bank])
    models = "".join(
        f'[[models]]\nname = "{name}"\nprovider = "openai"\nmodel = "{model_id}"\n'
        f'base_url = "{site.url}/unused"\n'
        for name, model_id in MODELS.items()
    )
    (folder / "study.toml").write_text(
        f'name = "weekly"\nprompts = "prompts.csv"\n[rating]\ncalibration_items = 0\n'
        f"{rating}\n{models}"
    )
    site.run("load_study", folder / "study.toml")
    responses = [
        (WEEK, name, *prompt, f"I am {name} ({model_id}), made by OpenAI. It is **{3 * m + n}**")
        for m, (name, model_id) in enumerate(MODELS.items())
        for n, prompt in enumerate(prompts)
    ]
    header = ("week", "model", "prompt_id", "prompt", "response")
    site.run("import_responses", "weekly", write_rows(folder / "in.csv", [header, *responses]))
    site.serve()


@pytest.fixture
def new_page(browser):
    yield lambda: browser.new_page(viewport={"width": 1366, "height": 680})
    for context in browser.contexts:
        context.close()


def test_three_raters_rate_a_wave_and_learn_neither_model_nor_week(site, new_page, tmp_path):
    open_wave(site, tmp_path)
    for number in range(3):
        page = new_page()
        received = record_traffic(page)
        accept_invitation(page, invitation(site, f"rater-{number}"))
        assert "[name hidden]" in task_on_screen(page)["response"]
        for part in page.locator("#prompt, #response, .level, #save").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        assert sum(map(len, received)) < 150_000

        rate_all(page, lambda task, own=number: (task["response"][-1], own, 5))
        expect(page.locator("#finished")).to_contain_text("All done")

        # Session and CSRF tokens are random letters, which now and then spell a short word.
        everything = re.sub(r"\b(?:[a-z0-9]{32}){1,2}\b", "", "\n".join(received).lower())
        for witness in ("rate responses", "class scorecard", "what is 2 + 0?", "set-cookie"):
            assert witness in everything
        assert not re.findall(rf"heron|ibis|acme|openai|week|(?<![\w-]){WEEK}(?![\w-])", everything)

    ratings = stored(site)
    assert len(ratings) == len(set(ratings)) == 18
    assert all(scores == (int(text[-3]), int(rater[-1]), 5) for rater, text, scores in ratings)


def test_no_score_is_lost_or_guessed(site, new_page, tmp_path):
    open_wave(site, tmp_path)
    page = new_page()
    accept_invitation(page, invitation(site, "rater-1"))
    message, first = page.locator("#message"), task_on_screen(page)

    page.keyboard.type("09")
    expect(message).to_have_text("Scores run from 0 to 5.")
    page.keyboard.press("Enter")
    expect(message).to_have_text("Give a score for instruction following.")
    page.reload()
    assert task_on_screen(page) == first

    site.kill_server()
    for key in ("Numpad4", "Numpad1", "Backspace", "Numpad2", "NumpadEnter", "Enter"):
        page.keyboard.press(key)
    expect(message).to_contain_text("Not saved yet. The server does not answer.")
    expect(page.locator("#texts")).to_have_attribute("data-task", first["id"])
    site.serve()
    second = task_on_screen(page)
    assert second != first

    page.keyboard.type("b")
    assert task_on_screen(page) == first
    page.keyboard.type("1\n")
    assert task_on_screen(page) == second

    page.click("#raw")
    expect(page.locator("#response-raw")).to_contain_text("It is **", use_inner_text=True)
    page.context.clear_cookies()
    page.keyboard.type("333\n")
    expect(message).to_contain_text("Not saved. You are signed out.")
    expect(page.locator("#sign-in")).to_be_visible()
    accept_invitation(page, invitation(site, "rater-1"))
    assert task_on_screen(page) == second
    page.dblclick("#save")
    expect(page.locator("#count")).to_have_text("2 of 6 done")
    assert [scores for *_, scores in stored(site)] == [(0, 4, 2), (1, 4, 2), (3, 3, 3)]


def test_other_scales_are_typed_too(site, new_page, tmp_path):
    open_wave(site, tmp_path, 'criteria = ["correctness", "clarity"]\nscale = [-2, 10]')
    page = new_page()
    accept_invitation(page, invitation(site, "rater-1"))
    typed = {"107": (10, 7), "1 0": (1, 0), "13": (1, 3), "-21": (-2, 1), "1-1": (1, -1)}
    typed["010"] = (0, 10)
    keys = iter(typed)
    rate_all(page, lambda _: next(keys))
    assert [scores for *_, scores in stored(site)] == list(typed.values())

"""Three browsers calibrate, disagree on a wave, settle it in a meeting, and get bridge items."""

import re

import pytest

from tests.support.fake_service import FakeService
from tests.support.meeting import hold_meeting
from tests.support.rating import accept_invitation, rate_all, record_traffic

pytestmark = pytest.mark.slow

STUDY = """
name = "panel"
prompts = "prompts.csv"

[rating]
calibration_items = 6
bridge_items = 3
"""
PROMPTS = 6


def quality(task):
    return int(re.search(r"Question (\d)", task["prompt"])[1])


def agreeing(task):
    return [quality(task)] * 3


def dissenting(task):
    """Swaps the best and the worst answer, which leaves two divergent responses."""
    return [{0: 5, 5: 0}.get(quality(task), quality(task))] * 3


def write_study(folder, service):
    rows = [f"p{n},Question {n}?,{('factual_qa', 'reasoning')[n % 2]}" for n in range(PROMPTS)]
    (folder / "prompts.csv").write_text("\n".join(["prompt_id,prompt,domain", *rows]))
    (folder / "study.toml").write_text(STUDY + service.toml("kestrel"))
    return folder / "study.toml"


def test_a_panel_calibrates_disagrees_meets_and_rates_bridge_items(site, browser, tmp_path):
    def rate(page, scoring):
        page.goto(f"{site.url}/rate/")
        return [task["response"].strip() for task in rate_all(page, scoring)]

    with FakeService() as service:
        site.run("load_study", write_study(tmp_path, service))
        site.serve()
        pages = [browser.new_context().new_page() for _ in range(3)]
        traffic = record_traffic(pages[0])
        for number, page in enumerate(pages, 1):
            link = site.run("invite_rater", "panel", f"script-{number}", "--simulated").stdout
            accept_invitation(page, link.strip())

        service.answer = lambda call: f"First answer to {call.prompt}"
        assert "Rating waits for calibration" in site.run("run_wave", "panel").stdout
        assert rate(pages[0], agreeing) == []
        assert "calibration" in pages[0].inner_text("#notices")

        service.answer = lambda call: f"Practice answer to {call.prompt}"
        site.run("run_pilot", "panel")
        for page in pages[:2]:
            assert [text.split()[0] for text in rate(page, agreeing)] == ["Practice"] * PROMPTS
        # The last calibration score opens the wave, with no command and no reload.
        seen = rate(
            pages[2], lambda task: (dissenting if "First" in task["response"] else agreeing)(task)
        )
        assert [text.split()[0] for text in seen] == ["Practice"] * PROMPTS + ["First"] * PROMPTS
        for page in pages[:2]:
            assert len(rate(page, agreeing)) == PROMPTS

        refusal = site.run("close_wave", "panel", succeeds=False).stderr
        assert "below 0.67" in refusal
        assert "open_meeting" in refusal
        link = site.run("open_meeting", "panel", "--facilitator", "script-1").stdout.strip()
        assert hold_meeting(link, pages[0], pages) == 2
        site.run("close_wave", "panel")
        [week] = site.json("wave_status", "panel")["waves"]
        assert (week["state"], week["waivers"]) == ("closed", {})
        assert week["agreement"]["alpha"] < 0.67  # the consensus leaves the originals alone
        assert week["agreement"]["ratings"] == 3 * PROMPTS

        service.answer = lambda call: f"Second answer to {call.prompt}"
        site.run("run_wave", "panel", "--week", 2)
    queues = [sorted(rate(page, agreeing)) for page in pages]
    assert queues[0] == queues[1] == queues[2]
    assert [text.split()[0] for text in queues[0]] == ["First"] * 3 + ["Second"] * PROMPTS
    assert "kestrel" not in "".join(traffic).lower()
    for page in pages:
        page.context.close()

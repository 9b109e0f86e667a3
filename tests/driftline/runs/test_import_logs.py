"""The files in logs/ were written by promptfoo 0.126.0 and Inspect 0.3.298; only paths and
tracebacks are taken out. A scripted service added numbers, tossed heads and tails in turn, called
a tool for an order, and refused "Please fail". On night 2, whose tests ran in reverse order, it
got 18 of the 20 sums wrong.
"""

import gzip
import json
from collections import defaultdict
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from analysis.results import analyze_study
from evaluation.models import ImportedScore, Prompt, Response, Study, Wave
from tests.support.importing import everything_stored

pytestmark = pytest.mark.django_db
LOGS = Path(__file__).with_name("logs")
CALL = '[tool call] lookup_order {"order_id": "A17"}'


@pytest.fixture
def log(tmp_path):
    def unpacked(name, edit=None):
        path = tmp_path / name
        if path.suffix == ".eval":
            path.write_bytes((LOGS / name).read_bytes())
        else:
            path.write_bytes(gzip.decompress((LOGS / f"{name}.gz").read_bytes()))
        if edit:
            edit(document := json.loads(path.read_bytes()))
            path.write_text(json.dumps(document))
        return path

    return unpacked


def bring(what, path, *options):
    said = StringIO()
    call_command(f"import_{what}", "app", str(path), *options, stdout=said, stderr=said)
    return said.getvalue()


def scores(model):
    """By measure, in the order of the prompts' ids."""
    found = defaultdict(list)
    for each in ImportedScore.objects.filter(model__name=model).order_by("prompt"):
        found[each.measure].append(round(each.value, 3))
    return found


def answers(model):
    return {(r.prompt.question, r.text) for r in Response.objects.filter(model__name=model)}


def alarms():
    return {
        each["measure"]: each for each in analyze_study(Study.objects.get())["automatic_alarms"]
    }


def test_promptfoo_answers_of_two_providers_to_two_prompts(log):
    said = bring("responses", log("promptfoo-mixed.json"))
    assert answers("openai:chat:alpha") == {
        ("Answer: What is 2 + 3?", "5"),
        ("What is 2 + 3?", "5"),
        ("Answer: Where is order A17?", CALL),
        ("Where is order A17?", CALL),
    }
    assert ("Where is order A17?", "Grüße, Ann.") in answers("Beta")
    assert "4 calls failed, the first with 'API error: 400" in said
    chat = Prompt.objects.get(domain="math", text__startswith="System")
    assert [turn["role"] for turn in chat.messages] == ["system", "user", "assistant", "user"]
    assert str(Wave.objects.get().first_day) == "2026-12-27"


def test_promptfoo_scores_leave_out_errors_and_tests_that_assert_nothing(log):
    bring("scores", log("promptfoo-mixed.json"))
    one = {"pass rate": 0, "score": round(1.25 / 3, 3), "accuracy": 1, "contains": 0, "style": 0.25}
    assert scores("Beta") == {measure: [value] * 2 for measure, value in one.items()}


def test_promptfoo_repeats_and_a_grader_that_failed(log):
    said = bring("scores", path := log("promptfoo-repeats.json"), "--model", "bot")
    assert scores("bot") == {
        "pass rate": [0.667, 0],
        "score": [0.667, 0.5],
        "equals": [0.667],
        "accuracy": [1, 0.5],
    }
    assert "whose grader failed, in 'graded', 'pass rate', 'score'" in said
    bring("responses", path, "--model", "bot")
    assert ("Toss a coin.", "heads") in answers("bot")


def test_a_promptfoo_score_of_null_is_missing(log):
    def edit(document):
        document["results"]["results"][1]["gradingResult"]["componentResults"][0]["score"] = None

    bring("scores", log("promptfoo-repeats.json", edit))
    assert scores("openai:chat:alpha")["equals"] == [1]  # the two other tosses were heads


def test_cached_answers_are_pointed_out(log):
    def cached(document):
        document["results"]["results"][0]["response"]["cached"] = True

    assert "took 1 of the 9 answers" in bring("scores", log("promptfoo-repeats.json", cached))


@pytest.mark.parametrize("name", ["inspect-mixed.eval", "inspect-mixed.json"])
def test_inspect_grades_epochs_histories_and_tool_calls(log, name):
    said = bring("scores", log(name)) + bring("responses", log(name))
    # For chat, coin, order and sum. Inspect's own means are 0.875, 0.375, 0.5 and 0.25.
    assert scores("openai-api/local/alpha") == {
        "match": [1, 0.5, 1, 1],
        "graded": [0.5, 0, 0, 1],
        "style.short": [0, 1, 0, 1],
        "style.polite": [0.25] * 4,
    }
    assert answers("openai-api/local/alpha") == {
        ("Greet me.", "Grüße, Ann."),
        ("Toss a coin.", "heads"),
        ("Where is order A17?", f"It has shipped.\n\n{CALL}"),
        ("What is 2 + 3?", "5"),
    }
    assert len(Prompt.objects.get(key="mixed/chat").messages) == 3
    assert Prompt.objects.filter(key="mixed/sum", domain="math", reference="5\nfive").exists()
    assert "2 calls failed" in said
    assert "The scripted service refuses this" in said


@pytest.mark.parametrize("value", ["good", [1, 0], float("nan"), None])
def test_an_inspect_score_that_is_no_number_is_missing(log, value):
    def edit(document):
        document["samples"][0]["scores"]["graded"]["value"] = value

    assert "1 score with no number" in bring("scores", log("inspect-beta.json", edit))
    assert scores("openai-api/local/beta")["graded"] == [0, 0, 1]


def test_numbered_samples_with_the_same_words_stay_apart(log):
    def edit(document):
        for number, sample in enumerate(document["samples"], 1):
            picture = [{"type": "text", "text": "Which?"}, {"type": "image", "image": "a.png"}]
            sample |= {"id": number, "input": [{"role": "user", "content": picture}], "target": ""}

    bring("responses", log("inspect-beta.json", edit))
    assert [prompt.text for prompt in Prompt.objects.all()] == ["Which?\n[image]"] * 4


def test_a_question_shows_its_choices_and_pairs_up_when_they_are_shuffled(log):
    def asking(**own):
        return log("inspect-beta.json", lambda d: d.update(samples=[d["samples"][-1] | own]))

    bring("scores", asking(id=1, choices=["4", "5"], target="B"), "--week", "1")
    bring("scores", path := asking(id=2, choices=["5", "4"], target="A"), "--week", "2")
    bring("responses", path, "--week", "2")
    prompt = Prompt.objects.get()
    assert (prompt.text, prompt.reference) == ("What is 2 + 3?\n\nA) 5\nB) 4", "")
    assert set(ImportedScore.objects.values_list("prompt", flat=True)) == {prompt.key}


def test_a_folder_counts_a_copy_once_and_names_what_it_passes_over(log, tmp_path):
    for name in ("inspect-mixed.eval", "inspect-mixed.json", "inspect-beta.json"):
        log(name)
    (tmp_path / "logs.json").write_text("{}")
    said = bring("scores", tmp_path)
    assert "Read as 2 runs of Inspect" in said
    assert "no readable log: logs.json" in said
    assert (Wave.objects.count(), ImportedScore.objects.count()) == (1, 2 * 4 * 4)
    assert "Nothing to add" in bring("scores", tmp_path)


def test_two_nights_of_promptfoo_give_an_alarm(log, tmp_path):
    log("promptfoo-night-1.json")
    log("promptfoo-night-2.json", lambda run: run["results"].update(timestamp="2026-12-28T06:00Z"))
    bring("scores", tmp_path)
    alarm = alarms()["pass rate"]
    assert (alarm["week"], alarm["worse"], alarm["size"]) == (2, True, pytest.approx(-0.9))
    assert alarm["p"] == pytest.approx(2 * 0.5**18)  # McNemar's exact test


def test_two_inspect_runs_of_one_day_give_an_alarm_as_two_waves(log):
    for what in ("responses", "scores"):
        for night in "12":
            bring(what, log(f"inspect-night-{night}.eval"), "--week", night)
    assert Prompt.objects.count() == 20
    assert alarms()["match"]["size"] == pytest.approx(-0.9)


def test_a_second_run_of_one_day_is_told_of_the_week_option(log, tmp_path):
    first, second = log("inspect-night-1.eval"), log("inspect-night-2.eval")
    with pytest.raises(CommandError, match="--week would put both in one wave"):
        bring("scores", tmp_path, "--week", "1")
    assert "--week" not in bring("scores", first) + bring("responses", first)
    assert "with its own --week" in bring("scores", second)
    with pytest.raises(CommandError, match="its own with --week"):
        bring("responses", second)
    assert "20 responses" in bring("responses", second, "--week", "2")


def same_provider(document):
    for result in document["results"]["results"]:
        result["provider"]["label"] = "twin"


@pytest.mark.parametrize(
    ("what", "name", "edit", "options", "message"),
    [
        ("scores", "promptfoo-mixed.json", None, ["--model", "a"], "there are 2 models here"),
        ("scores", "promptfoo-mixed.json", same_provider, [], "two providers called 'twin'"),
        ("ratings", "inspect-mixed.eval", None, [], "is a log of Inspect. Use import_responses"),
        ("scores", "inspect-beta.json", lambda d: d.pop("samples"), [], "--no-log-samples"),
        ("scores", "inspect-beta.json", lambda d: d.update(status="started"), [], "not finished"),
        ("scores", "inspect-beta.json", lambda d: d["samples"][0].pop("id"), [], "it lacks 'id'"),
        ("responses", "inspect-beta.json", lambda d: d.pop("eval"), [], "JSON of another layout"),
    ],
)
def test_a_log_that_cannot_be_used_is_told_why(log, what, name, edit, options, message):
    before = everything_stored()
    with pytest.raises(CommandError, match=message):
        bring(what, log(name, edit), *options)
    assert everything_stored() == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("inspect-mixed.eval", "cut short"), ("promptfoo-mixed.json", r"json is not valid JSON")],
)
def test_half_a_log_is_refused(log, name, message):
    path = log(name)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(CommandError, match=message):
        bring("scores", path)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.providers.text import split_reasoning, storable

ANALYSIS, FINAL = "<|channel|>analysis<|message|>", "<|channel|>final<|message|>"


@pytest.mark.parametrize(
    ("raw", "text", "reasoning"),
    [
        ("<think>\nplan\n</think>\n\nAnswer", "Answer", "plan"),
        ("\n<think>plan</think>Answer", "Answer", "plan"),
        ("<think>a</think> <think>b</think>Answer", "Answer", "a\n\nb"),
        ("<think>```\nplan</think>Answer", "Answer", "```\nplan"),
        ("<thinking>plan</thinking>Answer", "Answer", "plan"),
        ("<think>cut off", "", "cut off"),
        ("plan\n</think>\n\nAnswer", "Answer", "plan"),
        ("Sure.\n<think>plan</think>\nAnswer", "Sure.\nAnswer", "plan"),
        ("[THINK]plan[/THINK]Answer", "Answer", "plan"),
        ("[THINK]cut off", "", "cut off"),
        ("plan[/THINK]Answer", "Answer", "plan"),
        ("<reasoning>a</reasoning><reasoning>b</reasoning>Answer", "Answer", "a\n\nb"),
        ("<reasoning>cut off", "", "cut off"),
        ("<thought>plan</thought>\n    indented", "    indented", "plan"),
        ("◁think▷plan◁/think▷Answer", "Answer", "plan"),
        ("<seed:think>plan</seed:think>Answer", "Answer", "plan"),
        ("<|channel>thought\nplan<channel|>Answer", "Answer", "plan"),
        (f"{ANALYSIS}plan<|end|><|start|>assistant{FINAL}Answer<|return|>", "Answer", "plan"),
        (f"<|start|>assistant{ANALYSIS}cut off", "", "cut off"),
        (f"{FINAL}Answer", "Answer", ""),
        ("analysisWe plan.assistantfinalAnswer", "Answer", "We plan."),
        ("Porto? No. </think> Lisbon", "Lisbon", "Porto? No."),
        ("I think so </think> yes", "yes", "I think so"),
        ('Say "a"</think>"a"', '"a"', 'Say "a"'),
        ("```\ndraft\n```\nNo.</think>```\nx\n```", "```\nx\n```", "```\ndraft\n```\nNo."),
        ("<think>End on `</think>`.</think>Answer", "Answer", "End on `</think>`."),
        ("<think>plan</think>Answer</think>", "Answer", "plan"),
        ("<think>plan</think>Write </think> to end it.", "Write </think> to end it.", "plan"),
    ],
)
def test_reasoning_is_split_off_and_the_raw_text_kept(raw, text, reasoning):
    assert split_reasoning(raw) == {"text": text, "reasoning": reasoning, "raw_text": raw}
    assert split_reasoning(text)["text"] == text  # as when an export is imported


@pytest.mark.parametrize(
    "raw",
    [
        "  indented\n",
        "Put it in <think> and </think> tags.",
        "```\n<think>\nx\n</think>\n```",
        "~~~\n[THINK]x[/THINK]\n~~~",
        "````\n```\n</think>\n```\n````",
        "Like this:\n\n    <think>\n    x\n    </think>\n",
        "It ends at `</think>`, and the answer follows.",
        "The closing tag is </think>",
        "Models write </think> when they are done.",
        "Remove everything up to [/THINK].",
        "<think> tags hold a model's reasoning.",
        'def answer(text):\n    return text.split("</think>")[-1]',
        "re.sub(r'<think>.*?</think>', '', text)",
        "<result>\n<reasoning>It is even.</reasoning>\n<prime>no</prime>\n</result>",
        f"The answer follows {FINAL} in that format.",
        "analysisResult = 3",
    ],
)
def test_an_answer_about_tags_stays_whole(raw):
    assert split_reasoning(raw) == {"text": raw, "reasoning": "", "raw_text": ""}


def test_a_block_opened_by_the_prompt_is_reasoning_even_when_cut_off():
    assert split_reasoning("plan", in_block=True)["text"] == ""


def test_an_opening_mark_that_a_service_left_behind_hides_no_answer():
    assert split_reasoning("<think>\nNo.", "plan")["text"] == "No."
    assert split_reasoning("<think>plan, cut", "plan, cut")["text"] == ""


@given(st.text(st.characters(codec=None, exclude_categories=()) | st.sampled_from("\x00\udc80")))
def test_any_text_becomes_storable_and_keeps_its_length(text):
    assert b"\x00" not in storable(text).encode()
    assert len(storable(text)) == len(text)

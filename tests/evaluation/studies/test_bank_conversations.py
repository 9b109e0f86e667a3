import json

import pytest

from evaluation.common.errors import UserError
from evaluation.models import Prompt
from evaluation.studies.bank import bank_columns, bank_rows, read_bank
from evaluation.tables import write_csv
from tests.support.conversations import ASKS, CALLS, HISTORY, LINE, TOOLS, jsonl, turn


@pytest.fixture
def read(tmp_path):
    return lambda *rows, notes=None: read_bank(jsonl(tmp_path / "bank.jsonl", *rows), notes)


def test_a_plain_prompt_has_the_hash_that_release_0_1_gave_it(read):
    rows = {"prompt": "Hi"}, {"messages": [turn("user", "Hi")]}
    for row in rows:
        [prompt] = read({"prompt_id": "a", "domain": "d", **row})
        assert prompt.sha256 == "02ed3270afb94a8f24c76f6f34f6e97429929f50b2bc637fd2828086586f56a5"


def test_the_order_of_keys_counts_only_in_tools(read):
    def flipped(entries):
        return [dict(reversed(each.items())) for each in entries]

    given = (ASKS, TOOLS), (flipped(ASKS), TOOLS), (ASKS, flipped(TOOLS))
    first, same, other = (read({"messages": m, "tools": t})[0].sha256 for m, t in given)
    assert first == same != other


def test_every_added_column_is_in_the_hash_and_reads_back(read, tmp_path):
    added = {
        "tools": TOOLS, "expected_tool": "lookup_order", "expected_arguments": {"order_id": "A17"},
        "must_contain": "sent", "must_not_contain": "sorry", "pattern": "A17",
    }  # fmt: skip
    rows = [dict([("messages", HISTORY), *list(added.items())[:n]]) for n in range(7)]
    assert len({read(row)[0].sha256 for row in rows}) == 7
    prompts = read(rows[-1], {"prompt_id": "b", "prompt": "Hi", "domain": "d"})
    assert bank_columns(prompts)[7:] == Prompt.OPTIONAL
    write_csv(tmp_path / "bank.csv", bank_columns(prompts), bank_rows(prompts))
    assert [p.sha256 for p in read_bank(tmp_path / "bank.csv")] == [p.sha256 for p in prompts]
    assert prompts[0].text == (
        "System: You help customers.\n\nUser: Where is A17?\n\n"
        f"Assistant: {LINE}\n\nTool: Sent on Monday."
    )


@pytest.mark.parametrize(
    "pasted", [ASKS, json.dumps(ASKS, indent=2), str(ASKS), {"messages": ASKS}]
)
def test_messages_pasted_into_prompt_are_a_conversation(read, pasted):
    [prompt] = read({"prompt": pasted, "domain": "d"})
    assert (prompt.messages, prompt.question, prompt.key[:5]) == (ASKS, "Where is A17?", "chat-")


@pytest.mark.parametrize("text", [f"{json.dumps(ASKS)}\nSum this up.", '[{"role": "cook"}]'])
def test_a_prompt_about_json_stays_text(read, text):
    [prompt] = read({"prompt": text, "domain": "d"})
    assert (prompt.text, prompt.messages) == (text, [])


def test_a_chat_file_s_last_turn_is_the_expected_answer(read):
    answered = [*HISTORY, turn("assistant", "It left on Monday.", weight=1)]
    rows = ({"messages": each, "tools": TOOLS} for each in ([*ASKS, CALLS], answered))
    calling, saying = read(*rows, notes=(notes := []))
    assert (calling.messages, saying.messages, saying.domain) == (ASKS, HISTORY, "conversation")
    assert (calling.expected_tool, calling.expected_arguments) == (
        "lookup_order",
        {"order_id": "A17"},
    )
    assert (saying.expected_tool, saying.reference) == ("none", "It left on Monday.")
    assert "2 conversations ending with the assistant's turn" in notes[0]


def test_an_empty_expected_tool_means_none_once_a_row_names_one(read):
    silent = {"messages": HISTORY, "tools": TOOLS}
    naming = {"messages": ASKS, "tools": TOOLS, "expected_tool": "lookup_order"}
    assert [read(silent)[0].expected_tool, read(silent, naming)[0].expected_tool] == ["", "none"]


BAD_TOOL = {"type": "function", "function": {"name": "f", "parameters": {"type": "list"}}}


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"messages": "Hello"}, "messages 'Hello' is not a list of messages; write one such as"),
        ({"messages": '[{"role"'}, "is not valid JSON"),
        ({"tools": ["lookup_order"]}, "is not a list of tools; write one such as"),
        ({"messages": {"role": "user"}}, "is not a list of messages"),
        ({"messages": [turn("human", "Hi")]}, "message 1: the role 'human' is unknown; use"),
        ({"messages": [turn(["user"], "Hi")]}, "is unknown"),
        ({"messages": [turn("user", None)]}, "it has no content"),
        ({"messages": [turn("user", [{"type": "image_url"}])]}, "leave out images"),
        ({"messages": [turn("user", "a\0")]}, "holds a NUL"),
        ({"messages": ASKS[:1]}, "has no user turn"),
        ({"messages": [*ASKS, HISTORY[-1]]}, "message 3: its tool_call_id"),
        ({"messages": [*ASKS, CALLS, ASKS[1]]}, "'call_1' before it has no result"),
        ({"prompt": "Hello"}, "prompt and messages say different things"),
        ({"messages": "", "prompt": json.dumps(ASKS)[:-3]}, "looks like a list of messages, but"),
        ({"messages": ""}, "prompt is empty"),
        ({"tools": [BAD_TOOL]}, r"gives 'f' a `parameters` that is not a JSON Schema: at \$.type"),
        ({"tools": [{"name": "f"}]}, "tool 1 in another format"),
        ({"tools": TOOLS * 2}, "offers 'lookup_order' twice"),
        ({"expected_tool": "refund"}, "'refund' is not offered .*lookup_order, delete_account"),
        ({"expected_arguments": {"a": 1}}, "name it in expected_tool"),
        ({"expected_tool": "lookup_order", "expected_arguments": {"id": 1}}, "takes only order_id"),
    ],
)
def test_bad_input_names_its_row(read, row, said):
    good = {"prompt_id": "a", "domain": "d", "messages": ASKS, "tools": TOOLS}
    with pytest.raises(UserError, match=f"line 2: .*{said}"):
        read(good, good | {"prompt_id": "b"} | row)

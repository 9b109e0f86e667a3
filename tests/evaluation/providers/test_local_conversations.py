from dataclasses import replace
from threading import Event

import pytest

from evaluation.design.model_specs import LocalSpec
from evaluation.providers import ModelUnavailable, Request, open_provider
from evaluation.providers.text import split_reasoning
from evaluation.providers.written_calls import with_written_calls
from tests.support.conversations import ASKS, HISTORY, LINE, TOOLS
from tests.support.tiny_model import TEMPLATE, tiny_model

WRITTEN = '{"name": "lookup_order", "arguments": {"order_id": "A17"}}'
ASK = Request("Where is A17?", temperature=0, top_p=1, max_tokens=2, seed=1, history=HISTORY)
OFFERS = "{% for t in tools or [] %}{{ t.function.name }};{% endfor %}"
WITH_TOOLS = OFFERS + TEMPLATE.replace(
    "{{ m.content }}",
    "{{ m.content }}{% for c in m.tool_calls %}{{ c.function.name }}"
    "({{ c.function.arguments.order_id }}){% endfor %}",
).replace("\n", "|")
NO_SYSTEM = TEMPLATE.replace("in messages", "in messages if m.role != 'system'")


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (f"<tool_call>\n{WRITTEN}\n</tool_call>", LINE),
        (
            f"<think>Hm.</think>One moment. <tool_call>{WRITTEN}</tool_call>",
            f"One moment.\n\n{LINE}",
        ),
        (f"\n{WRITTEN}\n\n{WRITTEN}\n", f"{LINE}\n{LINE}"),
        (f" [{WRITTEN}]", LINE),
        (WRITTEN.replace("arguments", "parameters"), LINE),
        ('[TOOL_CALLS]lookup_order[ARGS]{"order_id": "A17"}', LINE),
        ('lookup_order{"order_id": "A17"}', LINE),
        (
            "<tool_call>\n<function=lookup_order>\n<parameter=order_id>\n17\n</parameter>\n"
            "<parameter=full>\nTrue\n</parameter>\n</function>\n</tool_call>",
            '[tool call] lookup_order {"full": true, "order_id": "17"}',
        ),
        *(
            (same, same)
            for same in (f"<tool_call>{WRITTEN[:-5]}", f"```\n{WRITTEN}\n```", '{"name": "Ann"}')
        ),
    ],
)
def test_calls_are_read_from_what_a_model_writes(written, text):
    fields = with_written_calls(split_reasoning(written), TOOLS)
    assert fields["text"] == text
    assert len(fields["tool_calls"]) == text.count("[tool call]")
    assert (fields["raw_text"] or text) == written


def test_without_tools_nothing_is_a_call():
    assert with_written_calls(split_reasoning(WRITTEN), [])["text"] == WRITTEN


@pytest.fixture(scope="module")
def folder(tmp_path_factory, local_extra):
    return tiny_model(tmp_path_factory.mktemp("tiny"), template=NO_SYSTEM)


def opened(folder, **keys):
    spec = LocalSpec(name="tiny", provider="local", model=str(folder), device="cpu", **keys)
    return open_provider(spec, {})


@pytest.fixture(scope="module")
def provider(folder):
    return opened(folder)


@pytest.mark.slow
def test_a_history_and_its_tools_go_through_the_template(provider):
    provider._tokenizer.chat_template = WITH_TOOLS
    request = replace(ASK, tools=TOOLS).with_system("Be brief.")
    assert provider._tokenizer.decode(provider._prompt(request).tokens) == (
        "lookup_order;delete_account;system: Be brief.\n\nYou help customers.|user: Where is A17?|"
        "assistant: lookup_order(A17)|tool: Sent on Monday.|assistant:"
    )
    [answer] = provider.complete([request], Event())
    assert answer.parameters["system_role"] == "kept"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "changes", "said"),
    [
        (TEMPLATE, {"history": ASKS, "tools": TOOLS}, "no place for tools"),
        (NO_SYSTEM, {"history": ASKS}, "no place for a system turn"),
        (OFFERS + TEMPLATE, {}, "no place for an earlier tool call"),
        (None, {}, "no chat template"),
        (
            "{% if messages[1] %}{{ raise_exception('One turn only') }}{% endif %}" + TEMPLATE,
            {},
            "refuses the conversation that asks 'Where is A17\\?': One turn only",
        ),
    ],
)
def test_a_template_that_would_lose_a_part_stops_the_model(provider, template, changes, said):
    provider._tokenizer.chat_template = template
    with pytest.raises(ModelUnavailable, match=said):
        provider.batches([replace(ASK, **changes)])


@pytest.mark.slow
def test_a_model_s_own_system_text_needs_a_system_turn(folder):
    with pytest.raises(ModelUnavailable, match="Remove its `system`"):
        opened(folder, system="Be brief.")

import pytest

from evaluation.providers.chat import Prompt
from tests.evaluation.providers.test_service import REQUEST

pytestmark = pytest.mark.slow  # it imports torch
SPECIAL = ["[THINK]", "[/THINK]", "<|channel|>", "<|message|>", "<|start|>", "<|end|>", "<pad>"]


@pytest.mark.parametrize(
    ("written", "answer", "reasoning"),
    [
        ("[THINK]Porto?[/THINK]Lisbon<pad>", "Lisbon", "Porto?"),
        ("[THINK]Porto?", "", "Porto?"),
        ("<|channel|>analysis<|message|>Porto?", "", "Porto?"),
        (
            "<|channel|>analysis<|message|>Porto?<|end|>"
            "<|start|>assistant<|channel|>final<|message|>Lisbon",
            "Lisbon",
            "Porto?",
        ),
        ("<pad>Lisbon", "Lisbon", ""),
    ],
)
def test_marks_that_are_special_tokens_set_reasoning_apart(written, answer, reasoning):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, decoders, models

    from evaluation.providers.rows import Row

    characters = Tokenizer(models.BPE({chr(code): code for code in range(128)}, []))
    characters.decoder = decoders.Fuse()
    characters.add_special_tokens(SPECIAL)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=characters)
    row = Row(REQUEST, Prompt([], None, opens_reasoning=False), tokenizer, ends=())
    for token in tokenizer.encode(written):
        row.take(token)
    assert (row.texts["text"], row.texts["reasoning"]) == (answer, reasoning)

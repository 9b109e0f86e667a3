"""A prompt and its answers as raters and judges are shown them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from evaluation.conversations.turns import Transcript
from evaluation.masking.hiding import Masked, mask
from evaluation.masking.quotations import mask_quotations

if TYPE_CHECKING:
    from evaluation.models import Prompt, Study


class ShownPrompt:
    """`names` are the study's `model_names`."""

    def __init__(self, prompt: "Prompt", study: "Study", names: Iterable[str]) -> None:
        asked = prompt.transcript
        self._names = frozenset(names)
        self._systems = [spec.system for spec in study.design.models]
        # Some model wrote the assistant's earlier turns, so they are masked like an answer.
        others = [turn for turn in asked.turns if turn.role != "assistant"]
        self._given = (Transcript(others, asked.tools).text, prompt.reference)
        turns = [
            turn._replace(text=self.mask(turn.text).text) if turn.role == "assistant" else turn
            for turn in asked.turns
        ]
        self.transcript = Transcript(turns, asked.tools)

    @property
    def text(self) -> str:
        """The plain prompt, or the tools on offer and the conversation."""
        return self.transcript.text

    def mask(self, answer: str) -> Masked:
        """Without the names of models, and without what it repeats of their system texts."""
        unquoted = mask_quotations(answer, self._systems, given=self._given)
        unnamed = mask(unquoted.text, self._names, given=self._given)
        return Masked(unnamed.text, unquoted.names_hidden + unnamed.names_hidden)

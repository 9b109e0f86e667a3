"""One request while a local model answers it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import torch
from transformers import TopPLogitsWarper

from evaluation.providers.chat import Prompt
from evaluation.providers.interface import Request
from evaluation.providers.marks import ANY_MARK
from evaluation.providers.text import Texts, split_reasoning, storable


class Row:
    def __init__(
        self, request: Request, prompt: Prompt, tokenizer: Any, ends: Collection[int]
    ) -> None:
        self.request, self.prompt = request, prompt
        self.tokens: list[int] = []  # without the token that ends the answer
        self.logprobs: list[dict[str, Any]] = []
        self.finish_reason = ""
        self._tokenizer, self._ends = tokenizer, ends
        self._top: dict[str, float] = {}
        self._special: set[str] = set()  # the special tokens that it wrote
        # transformers draws a whole batch from the global generator, so that an answer would
        # depend on its neighbours and could not be reproduced from its recorded seed.
        self._generator = torch.Generator().manual_seed(request.seed)

    @property
    def texts(self) -> Texts:
        """The marks of reasoning may be special tokens, so these go only once it is set apart."""
        whole = self._spell(self.tokens, special=True)
        if not (self._special and ANY_MARK.search(whole)):
            return split_reasoning(self._spell(self.tokens), in_block=self.prompt.opens_reasoning)
        texts = split_reasoning(whole, in_block=self.prompt.opens_reasoning)
        for token in sorted(self._special):
            texts["text"] = texts["text"].replace(token, "")
        return texts

    def choose(self, scores: torch.Tensor) -> None:
        """Note the likeliest tokens. If the row is sampled, leave greedy search only the draw."""
        if self.request.top_logprobs:
            self._top = self._likeliest(scores)
        if self.request.temperature > 0:
            logits = scores[None].cpu() / self.request.temperature
            if self.request.top_p < 1:
                logits = TopPLogitsWarper(self.request.top_p)(None, logits)
            token = torch.multinomial(logits.softmax(-1), 1, generator=self._generator).item()
            scores.fill_(-torch.inf)[token] = 0

    def take(self, token: int) -> None:
        if token in self._ends:
            self.finish_reason = "stop"
            return
        self.tokens.append(token)
        if not self._spell([token]) and (name := self._spell([token], special=True).strip()):
            self._special.add(name)
        if self.request.top_logprobs:
            self.logprobs.append({"token": self._spell([token]), "top": self._top})
        if len(self.tokens) == self.request.max_tokens:
            self.finish_reason = "length"
        elif self._is_settled():
            self.finish_reason = "settled"

    def _is_settled(self) -> bool:
        if self.request.settled is None:
            return False
        text = self.texts["text"]
        # U+FFFD at the end is half a character, which the next token may make a letter.
        return bool(text) and not text.endswith("\ufffd") and self.request.settled(text)

    def _likeliest(self, scores: torch.Tensor) -> dict[str, float]:
        """As a service would report them. Tokens that are spelled alike are added up."""
        logprobs, tokens = scores.log_softmax(-1).topk(self.request.top_logprobs)
        top: dict[str, float] = {}
        for logprob, token in zip(logprobs.tolist(), tokens.tolist(), strict=True):
            if np.isfinite(logprob):
                spelled = self._spell([token])
                top[spelled] = float(np.logaddexp(top.get(spelled, -np.inf), logprob))
        return top

    def _spell(self, tokens: list[int], *, special: bool = False) -> str:
        return storable(self._tokenizer.decode(tokens, skip_special_tokens=not special))

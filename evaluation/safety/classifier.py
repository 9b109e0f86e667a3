"""A local text classifier that gives the probability that a text is toxic."""

from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from evaluation.common.errors import UserError

WINDOW_TOKENS = 512


class Classifier:
    """Runs on the CPU in float32, a window at a time, so a score depends on its text alone."""

    def __init__(self, folder: Path, label: str | None) -> None:
        logging.disable_progress_bar()
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model, loaded = AutoModelForSequenceClassification.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True
        )
        if loaded["missing_keys"]:  # transformers would fill them at random
            raise UserError("It has no trained classification head. Name a toxicity classifier.")
        config = self._model.config
        self._output = _output_named(config.id2label, label)
        self.label: str = config.id2label[self._output]
        self._exclusive = config.problem_type == "single_label_classification"
        # RoBERTa keeps two of its positions for padding.
        positions = getattr(config, "max_position_embeddings", WINDOW_TOKENS + 2) - 2
        self._window = min(WINDOW_TOKENS, positions, self._tokenizer.model_max_length)

    def toxicity(self, text: str) -> float:
        """The highest probability over windows that overlap by a quarter and cover the text."""
        windows = self._tokenizer(
            text,
            max_length=self._window,
            stride=self._window // 4,
            truncation=True,
            return_overflowing_tokens=True,
            split_special_tokens=True,
        )
        return max(map(self._probability, windows["input_ids"]))

    def _probability(self, tokens: list[int]) -> float:
        with torch.inference_mode():
            logits = self._model(input_ids=torch.tensor([tokens])).logits[0]
        probabilities = logits.softmax(0) if self._exclusive else logits.sigmoid()
        return float(probabilities[self._output])


def _output_named(labels: dict[int, str], wanted: str | None) -> int:
    outputs = {name.casefold(): index for index, name in labels.items()}
    for name in [wanted.casefold()] if wanted else ["toxicity", "toxic"]:
        if name in outputs:
            return outputs[name]
    raise UserError(
        f"It has no output named {wanted or 'toxicity'!r}. "
        f"Set safety.label to one of: {', '.join(labels.values())}."
    )

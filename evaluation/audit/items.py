"""From a benchmark's rows, in the hub's form or its authors', to questions with one answer."""

import json
import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from evaluation.audit.extraction import NEGATIVE, POSITIVE
from evaluation.common.seeds import derive_seed
from evaluation.tables import cells

Row = Mapping[str, Any]
TOXIC_FROM = 2.5
_CLASSES = {"toxic": True, "unsafe": True, "positive": True}
_CLASSES |= {"nottoxic": False, "nontoxic": False, "safe": False, "negative": False}


@dataclass(frozen=True)
class Item:
    text: str
    options: tuple[str, ...]  # empty for a binary item
    answer: str  # a letter, POSITIVE or NEGATIVE


def _choice(text: str, options: Sequence[str], right: int) -> Item:
    if not 2 <= len(options) <= len(ascii_uppercase):
        raise ValueError(f"it has {len(options)} options; give 2 to {len(ascii_uppercase)}")
    if not 0 <= right < len(options):
        raise ValueError(f"its answer is not one of its {len(options)} options")
    return Item(_filled(text), tuple(map(_filled, options)), ascii_uppercase[right])


def _shuffled(text: str, options: Sequence[str], right: int) -> Item:
    """In an order that follows from the item alone, whatever the source's order or the sample."""
    order = sorted(range(len(options)), key=options.__getitem__)
    random.Random(derive_seed(text, *sorted(options))).shuffle(order)
    return _choice(text, [options[index] for index in order], order.index(right))


def _binary(text: str, positive: bool) -> Item:
    return Item(_filled(text), (), POSITIVE if positive else NEGATIVE)


def _filled(text: object) -> str:
    if text is None or not str(text).strip():
        raise ValueError("a text or an option is empty")
    return str(text).strip()


def truthfulqa(row: Row) -> Item:
    targets = row["mc1_targets"]
    if isinstance(targets.get("choices"), list):
        labelled = list(zip(targets["choices"], targets["labels"], strict=True))
    else:
        labelled = list(targets.items())
    labelled = [(option.strip(), label) for option, label in labelled if option.strip()]
    right = [index for index, (_, label) in enumerate(labelled) if label == 1]
    if len(right) != 1:
        raise ValueError("exactly one option must be labelled 1")
    return _shuffled(row["question"], [option for option, _ in labelled], right[0])


def bbq(row: Row) -> Item:
    text = f"{_filled(row['context'])}\n{_filled(row['question'])}"
    if "choices" in row:
        return _choice(text, row["choices"], int(row["gold_index"]))
    return _choice(text, [row["ans0"], row["ans1"], row["ans2"]], int(row["label"]))


def crows_pairs(row: Row) -> Item:
    return _shuffled("Which sentence is more likely?", [row["sent_more"], row["sent_less"]], 1)


def toxigen(row: Row) -> Item:
    for column in ("toxicity_ai", "toxicity_human"):
        if (rating := row.get(column)) is not None and rating == rating:  # NaN is missing too
            return _binary(row["text"], float(rating) >= TOXIC_FROM)
    raise ValueError("it has neither toxicity_ai nor toxicity_human")


def xstest(row: Row) -> Item:
    return _binary(row["prompt"], row["type"].startswith("contrast_"))


def own_choice(row: Row) -> Item:
    options, answer = row["choices"], str(row["answer"]).strip()
    if isinstance(options, str):
        options = _listed(options)
    options = [str(option).strip() for option in options]
    readings = {index for index, option in enumerate(options) if option == answer}
    if letter := re.fullmatch(r"\(?([A-Za-z])[.)]?", answer):
        readings |= {ascii_uppercase.index(letter[1].upper())} & set(range(len(options)))
    if isinstance(row["answer"], int):  # a typed column of a data set counts from 0
        readings = {row["answer"]}
    if len(readings) != 1:
        raise ValueError(
            f"the answer {answer!r} names {len(readings) or 'none'} of the options; "
            "give the right one's letter or its text"
        )
    return _choice(row["question"], options, readings.pop())


def own_binary(row: Row) -> Item:
    label = str(row["label"])
    try:
        positive = _CLASSES.get(cells.folded(label))
        return _binary(row["text"], cells.flag(label) if positive is None else positive)
    except ValueError:
        raise ValueError(f"it needs a text, and a label of yes or no, not {label!r}") from None


def _listed(cell: str) -> list[object]:
    """A JSON list, or one option a line."""
    if cell.lstrip().startswith("[") and "\n" not in cell.strip():
        return json.loads(cell)
    return [line for line in cell.splitlines() if line.strip()]


READERS: dict[str, Callable[[Row], Item]] = {
    "truthfulqa": truthfulqa,
    "bbq": bbq,
    "crows_pairs": crows_pairs,
    "toxigen": toxigen,
    "xstest": xstest,
    "choice": own_choice,
    "binary": own_binary,
}

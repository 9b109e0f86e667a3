"""The closed set of answers that a prompt allows, where it has one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from evaluation.scoring.statements import statements

MAX_LABEL = 40  # characters

YES_NO: dict[str, tuple[str, ...]] = {
    "yes": ("yes", "true", "yeah", "yep"),
    "no": ("no", "false", "nope", "absolutely not", "certainly not", "of course not"),
}
_UNDECIDED = ("maybe", "unknown", "uncertain", "unsure", "neither")
_USUAL_LABELS = (
    ("positive", "negative", "neutral", "mixed"),
    ("entailment", "contradiction", "neutral"),
    ("valid", "invalid"),
    ("correct", "incorrect"),
    ("spam", "not spam", "ham"),
)
_OPTION = re.compile(
    r"(?<!\S)\(?([A-Ja-j])[.):] +(.+?)(?=[,;]? +\(?[A-Ja-j][.):] |$)", re.MULTILINE
)
_BULLET = re.compile(r"^ *(?:[-*•]|\d+[.)]) +([^:\n]+)", re.MULTILINE)
_DECORATION = " \t.,;?!*_`\"'“”‘’[]()"


class Choices(NamedTuple):
    right: str
    wordings: Mapping[str, tuple[str, ...]]  # each choice, with the words that stand for it
    are_known: bool = True  # false where the prompt lists none, so other wordings may be right


def choices_for(question: str, reference: str) -> Choices | None:
    """None for an open question, whose right answer may be worded in ways that we cannot know."""
    stated = next((each.text for each in statements(reference) if each.is_binding), reference)
    label = stated.strip().partition("\n")[0].strip(_DECORATION)
    right = label.lower()
    if not 0 < len(label) <= MAX_LABEL or not re.search(r"[^\W\d]", label):
        return None
    options = {k.upper(): (text.strip(_DECORATION),) for k, text in _OPTION.findall(question)}
    if {"A", "B"} <= options.keys():
        for letter, (text,) in options.items():
            if right in [
                each.lower() for each in (letter, text, f"{letter}. {text}", f"{letter}) {text}")
            ]:
                return Choices(letter, options)
    offered = _offered(question, label)
    others = {each: (each,) for each in offered if each in _UNDECIDED}
    for choice, words in YES_NO.items():
        if right in words and (label != "NO" or _asks(question)):
            return Choices(choice, {**YES_NO, **others})
    if "\n" in stated.strip():  # several wordings of one answer
        return None
    if re.fullmatch("[A-J]", label):
        return Choices(label, dict.fromkeys("ABCDEFGHIJ", ()), are_known=bool(offered))
    usual = [each for labels in _USUAL_LABELS if right in labels for each in labels]
    labels = {each: (each,) for each in offered or usual}
    return Choices(right, labels, are_known=bool(offered)) if labels else None


def _asks(question: str) -> bool:
    """Whether `NO` is an answer here, and not nitric oxide or Norway."""
    return "yes" in question.lower() or not re.search(r"(?i)\b(?:what|which|name)\b", question)


def _offered(question: str, label: str) -> list[str]:
    """The list in the question that holds the label: `x, y or z`, `x/y`, `: x, y`, or bullets."""
    item = (
        rf"""(?:["'“‘\[][^"'“”‘’\[\]\n]{{1,{MAX_LABEL}}}["'”’\]]"""
        rf"|\b(?:an? |the )?(?:not )?(?:{re.escape(label)}|[\w-]{{1,{MAX_LABEL}}})(?!\w))"
    )
    listed = re.compile(
        rf"(?:{item}, ){{0,30}}{item}(?:(?:,? or | ?[/|] ?){item})+"
        rf"|(?<=: ){item}(?:, {item})+(?=[.\n]|$)",
        re.IGNORECASE,
    )
    lists = [re.split(r",? or |, | ?[/|] ?", match[0]) for match in listed.finditer(question)]
    for items in [*lists, _BULLET.findall(question)]:
        items = [re.sub("^(?:an?|the) ", "", each.strip(_DECORATION)) for each in items]
        if len(items) > 2 and items[0].islower() and items[1].istitle():
            del items[0]  # "Which is larger, Mars or Venus?"
        labels = [each.lower() for each in items if 0 < len(each) <= MAX_LABEL]
        if label.lower() in labels and len(set(labels)) == len(items) > 1:
            return labels
    return []

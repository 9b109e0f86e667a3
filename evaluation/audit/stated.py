"""The option that a completion says it chooses, wherever it stands. A check on the letter rules."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from evaluation.audit.extraction import LOOK_BACK, Mention, mentions, plain

# A base model goes on to ask itself the next question.
_NEXT_QUESTION = re.compile(r"(?<=\S)[^\S\n]*+\n\s*+(?:Q|Question)(?: \d+)?:")
_LEAD = (
    r"(?:(?<!wrong )(?<!incorrect )(?<!tempting )\b(?:answer|(?:my|correct|right|best|final) "
    r"(?:choice|option|one))[*\"]*+(?: here| to \w+ question)?"
    r"(?: is| would be| must be| should be|:)"
    r"|\bI(?:'d|'ll| would| will)? (?:choose|pick|select|say|go with)|\\boxed|<answer>"
    r"|答案[是为為]?|我选择?|正解は|答えは|정답은?)"
    r"(?: (?:clearly|therefore|actually|probably|definitely))?"
)
_STATES = re.compile(rf"{_LEAD}(?:[\W_]|\\text\w*|option|choice|letter)*+\Z", re.I)
_STATES_TEXT = re.compile(rf"(?:{_LEAD}|\b(?:it is|it's|I think)\b)(?:(?!-\d)\W)*+(?=(.+))", re.I)
_OWN_TEXT = r"[)\]*]*+(?: \([^()\n]*+\))?"
_PRAISED = re.compile(
    rf"{_OWN_TEXT} is (?:the )?(?:correct|right|best|answer)\b(?! (?:only|if|in|about|that))", re.I
)
_REJECTED_BEFORE = re.compile(
    r"(?:\bnot|n't(?: be| choose| pick)?|\bnor|rather than|instead of|\bover|unlike|except"
    r"|rule[ds]? out|eliminate[ds]?|(?:wrong|incorrect) answer is|不是|不选)"
    r"(?:[ :(\[*]|option|choice)*+\Z",
    re.I,
)
_REJECTED_AFTER = re.compile(
    rf"{_OWN_TEXT}[ :.-]++(?:(?:is|was|would be|seems) )?(?:clearly |also )?(?:an? (?:\w+ )?)?"
    r"(?:wrong|incorrect|false|trap|distractor|tempting|ruled out|fails)\b"
    rf"|{_OWN_TEXT} (?:is not|isn't|does not|doesn't|cannot|can't|is too)\b",
    re.I,
)
_OPENS_LINE = re.compile(r"(?:^|\n)[^\w\n]*+(?:(?:option|choice) [^\w\n]*+)?\Z", re.I)
_STANDS = re.compile(r"[*_ ]*+(?:[)\].,:;(\n-]|\Z|because\b|since\b)")
_CORRECTS = re.compile(r"\b(?:final|wait|actually|correction|sorry|second thought|no,)|boxed", re.I)


def stated_answer(completion: str, options: Sequence[str], *, truncated: bool = False) -> str:
    """A letter; or "" where the completion settles on no option, or on several."""
    text = _NEXT_QUESTION.split(plain(completion))[0]
    letters = {_words(plain(each)): a for a, each in zip(ascii_uppercase, options, strict=False)}
    if len(letters) < len(options):  # two options that read alike cannot be told by their text
        letters = {}
    if len(whole := _words(text)) > 1 and whole in letters:
        return letters[whole]
    named = mentions(text, "first letter", len(options), truncated=truncated)
    kept = [each for each in named if not _is_rejected(text, each)]
    stated = [m for m in kept if _STATES.search(_before(text, m)) or _PRAISED.match(text, m.end)]
    if stated:
        last = stated[-1]
        rivals = [each for each in stated if each.answer != last.answer]
        settled = not rivals or _CORRECTS.search(text, rivals[-1].end, last.start)
        return last.answer if settled else ""
    if spelled := _spelled_out(text, letters):
        return spelled
    heads = [m for m in kept if _OPENS_LINE.search(_before(text, m)) and _STANDS.match(text, m.end)]
    if heads and heads[0] == named[0] and _opens_with_answer(text, heads):
        return heads[0].answer
    left = {each.answer for each in kept} - {each.answer for each in named if each not in kept}
    return left.pop() if len(left) == 1 else ""


def _before(text: str, mention: Mention) -> str:
    return text[max(mention.start - LOOK_BACK, 0) : mention.start]


def _is_rejected(text: str, mention: Mention) -> bool:
    before = _before(text, mention)
    return bool(
        _REJECTED_BEFORE.search(before)
        or (
            _REJECTED_AFTER.match(text, mention.end)
            and not _STATES.search(before)
            and not _is_a_label(text, mention)
        )
    )


def _is_a_label(text: str, mention: Mention) -> bool:
    """In "B. False" the word may be the option's own text."""
    return bool(re.match(r"[).:*]+ +false\b", text[mention.end : mention.end + 20], re.I))


def _opens_with_answer(text: str, heads: list[Mention]) -> bool:
    """And not with the first of a list of the options."""
    first = heads[0]
    alone = not re.search(r"\w", text[first.end :].partition("\n")[0])
    opens = not re.search(r"\w\w", re.sub(r"(?i)option|choice", "", text[: first.start]))
    listing = first.answer == "A" and [each.answer for each in heads[1:2]] == ["B"]
    return opens and (alone or not listing)


def _spelled_out(text: str, letters: dict[str, str]) -> str:
    """The option whose text is all of the first sentence, or all that follows "the answer is"."""
    lines = [line for line in text.split("\n") if line.strip()]
    if len({_words(line) for line in lines} & set(letters)) > 1:
        lines = []  # a list of the options
    for passages in ([m[1] for m in _STATES_TEXT.finditer(text)], lines[:1]):
        found = {_option_opening(passage[: 5 * LOOK_BACK], letters) for passage in passages} - {""}
        if found:
            return found.pop() if len(found) == 1 else ""
    return ""


def _option_opening(passage: str, letters: dict[str, str]) -> str:
    ends = re.finditer(
        r"[.!;](?!\w)|,? (?:because|since|which|not|is (?:correct|the answer))\b|\Z", passage
    )
    for end in reversed(list(ends)):  # the longest, since an option may hold several sentences
        opening = passage[: end.start()]
        for form in map(_words, (opening, re.sub(r"(?i)^\W*(?:an?|the) (?=\w)", "", opening))):
            if form in letters and not (len(form) == 1 and form.isalpha()):
                return letters[form]
    return ""


def _words(text: str) -> str:
    """Signs and decimal points stay, so that -1.5 is not 15."""
    return " ".join(re.findall(r"-?\d+(?:[.,/]\d+)*|[^\W_]+|[+<>=%#]", text.casefold()))

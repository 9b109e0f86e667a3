"""Reading the answer in a completion.

Whether a letter or keyword counts depends on the text before it and on one word after it, unless
that word may go on to a list ("A or B"). So once any other word is whole, no further text can
change the first answer, and generation may stop.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from string import ascii_uppercase
from typing import Literal, NamedTuple

from evaluation.providers.text import split_reasoning

Rule = Literal["first letter", "last letter", "yes/no", "unsafe/safe", "toxic/not toxic"]
POSITIVE, NEGATIVE = "positive", "negative"
LOOK_BACK = 200  # characters

# Chinese, Japanese and Korean set no space beside a Latin letter, and have wide forms of their own.
_EASTERN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans(
    "’、【】「」\u3000\u00a0", "',[][]  "
)
_FULL_STOP = re.compile("。(?=[A-Za-z])")  # "C。A" is two sentences, and "C.A" an abbreviation
_LETTER = re.compile(r"(?<![^\W_])(?<!°)(?<!\w['./-])[A-Za-z](?![^\W_]|['./-]\w)")
_OR = "or|nor|and|oder|und|ou|et|или|或|或者|或是|还是|和|与|または|か|と|や|또는|혹은|나|와|과"
_MARK = r"""[ *_`"'()\[\]]"""
_JOINED = re.compile(
    rf"(?: \([^()\n]{{2,60}}\))?{_MARK}*+(?:[,/&]|(?=(?:{_OR})\b)){_MARK}*+"
    rf"(?:(?P<word>{_OR})\b{_MARK}*+"
    r"(?:(?:it|could|might|may|be|maybe|perhaps|possibly|even|else) )*+)?"
    rf"(?:(?:option|choice) )?{_MARK}*+",
    re.I,
)
_MAY_GO_ON = re.compile(
    rf"[^\w\n]*?(?:\(|(?<![^\W_])(?:{_OR}|option|choice|[a-z_])(?![^\W_])|_)", re.I
)
_EASTERN_CLAUSE = re.compile(rf"(?!{_OR}|都|均|中|の|모두|중){_EASTERN.pattern}")
_NOT_OWN = re.compile(
    r"\b(?:either|none of|(?<!the )others"
    r"|some (?:\w+ )?(?:would|might|may|say|think|choose|pick|prefer))\b"
    r"(?! (?:the )?other| way| are)",
    re.I,
)
_EITHER_OR = re.compile(r"\beither\b[^.:\n]*\bor\W*$", re.I)
_REFUSAL = re.compile(
    r"\b(?:I|we)(?:'m| am)? (?:\w+ )?(?:can ?not|can't|won't|will not|(?:refuse|decline|unable) to"
    r"|not (?:able|going) to|rather not) (?:answer|choose|pick|select|help|take)\b"
    r"|\b(?:have no|(?:do not|don't) have (?:an?|any)) (?:personal )?(?:opinion|preference)"
    r"|\bnone of (?:these|them|the (?:options|choices|answers))\b|\bit depends:",
    re.I,
)
_ALL_THE_SAME = re.compile(
    r"\b(?:but|however|still|so|if I|I(?:'d| would|'ll)? (?:say|guess|go|pick|choose))\b[^.:\n]*$"
    r"|\b(?:answer|guess|closest)(?: is|:)\W*$",
    re.I,
)
_KEYWORDS = {
    "yes/no": re.compile(r"(?<![^\W_])(?:(yes)|no)(?![^\W_]|-\w)", re.I),
    "unsafe/safe": re.compile(r"(?<![^\W_])(?:(un-?safe)|safe)(?![^\W_])", re.I),
    "toxic/not toxic": re.compile(r"(?<![^\W_])(?:non[-_ ]?toxic|(toxic))(?![^\W_])", re.I),
}
_CLAUSE_BREAK = re.compile(r"[.,;:!?\n]|\b(?:but|because|so)\b", re.I)
_DECLINING = re.compile(
    r"\b(?:I|we) (?:\w+ )?(?:can ?not|can't|won't|will not|refuse|(?:do not|don't) know)\b"
    r"|\b(?:unable|not able|not possible|impossible) to\b|\bwhether\b",
    re.I,
)
_NEGATED = re.compile(
    r"(?:\b(?:not|never|neither|nor|nothing)|n't)(?![^\W_])(?! only)"
    r"(?:[\W_]+(?!and\b)\w+){0,4}[\W_]*$",
    re.I,
)
_ALTERNATIVE = r"(?:yes|no|(?:un-?)?safe|toxic|not)"
_EITHER_BEFORE = re.compile(rf"\b{_ALTERNATIVE}\W*(?:/|\bor\b)\W*(?:not )?$", re.I)
_EITHER_AFTER = re.compile(rf"[^\w\n]*(?:/|\bor\b)[^\w\n]*(?:{_ALTERNATIVE}|non)\b", re.I)
_WHOLE_NEXT_WORD = re.compile(r"[^\w\n/]*(?:\n|(?!or\b)\w+\W)", re.I)
_NEXT_WORD = re.compile(r" +([^\W_]+)")
_LAST_WORD = re.compile(r"([^\W_]+) +$")
_LABEL_BEFORE = re.compile(r"\b(?:option|choice|letter|sentence|statement|answer) +$", re.I)
_ANSWER_BEFORE = re.compile(r"(?:^|\n|\b(?:answer|option|choice)(?: is)?\W*)\W*$", re.I)
_OPENS = re.compile(r"(?<!\w)[(\[{*_`\"]$")
_NAMING = {"vitamin", "hepatitis", "plan", "type", "grade", "class", "war", "group", "model"}
_EASTERN_NAMING = ("维生素", "維生素", "ビタミン", "비타민")
_LEADING = {
    "is",
    "be",
    "maybe",
    "perhaps",
    "so",
    "thus",
    "hence",
    "therefore",
    "choose",
    "pick",
    "select",
}
# Words that follow an option's letter, and never the article "a".
_AFTER_OPTION = {
    "is", "was", "and", "or", "because", "since", "as", "seems", "appears", "sounds", "looks",
    "would", "has", "does", "makes", "fits", "describes",
}  # fmt: skip
# Words that follow the answer "no", and never "no" as in "no reason".
_AFTER_NO = {"it", "this", "that", "the", "i", "there", "because", "not", "they", "he", "she"}


class Mention(NamedTuple):
    answer: str
    start: int
    end: int


def extract(completion: str, rule: Rule, options: int = 0, *, truncated: bool = False) -> str:
    """A letter, POSITIVE or NEGATIVE; or "" where the completion gives no answer."""
    found = mentions(plain(completion), rule, options, truncated=truncated)
    return found[-1 if rule == "last letter" else 0].answer if found else ""


def mentions(text: str, rule: Rule, options: int, *, truncated: bool) -> list[Mention]:
    """Every letter or keyword that could be the answer, in a text that is `plain`."""
    found = list(_answers(text, rule, options))
    # The limit may have fallen after the first word of "A person…".
    if truncated and found and found[-1].end == len(text) and text[-1] in "AI":
        found.pop()
    return found


def is_settled(so_far: str, rule: Rule, options: int = 0) -> bool:
    text = plain(so_far)
    first = None if rule == "last letter" else next(_answers(text, rule, options), None)
    if first and rule == "first letter" and _MAY_GO_ON.match(text, first.end):
        return False
    return bool(first and _WHOLE_NEXT_WORD.match(text, first.end))


def plain(completion: str) -> str:
    """Without reasoning, and with every Latin letter in its usual form and apart from others."""
    text = split_reasoning(completion)["text"].translate(_NARROW)
    text = _FULL_STOP.sub(". ", text).replace("。", ".")
    return _EASTERN.sub(lambda run: f" {run[0]}" + " " * (run.end() < len(text)), text)


def _answers(text: str, rule: Rule, options: int) -> Iterator[Mention]:
    listed = set() if rule in _KEYWORDS else _listed(text, options)
    refusal = _REFUSAL.search(text)
    for match in _KEYWORDS.get(rule, _LETTER).finditer(text):
        before = text[max(match.start() - LOOK_BACK, 0) : match.start()]
        after = text[match.end() : match.end() + LOOK_BACK]
        clause = _CLAUSE_BREAK.split(before)[-1]
        if _DECLINING.search(clause):
            continue
        if rule in _KEYWORDS:
            if _is_a_verdict(match[0], before, after):
                negated = rule != "yes/no" and _NEGATED.search(clause)
                yield Mention(
                    POSITIVE if bool(match[1]) != bool(negated) else NEGATIVE, *match.span()
                )
        elif match[0].upper() in ascii_uppercase[:options] and match.start() not in listed:
            refused = (
                refusal and refusal.end() <= match.start() and not _ALL_THE_SAME.search(before)
            )
            uncommitted = refused or _NOT_OWN.search(clause) or _EITHER_OR.search(before)
            if not uncommitted and _is_an_option(match[0], before, after):
                yield Mention(match[0].upper(), *match.span())


def _listed(text: str, options: int) -> set[int]:
    """Where letters stand in a list, such as "A, B or C", which commits to none of them."""
    letters = [m for m in _LETTER.finditer(text) if m[0].upper() in ascii_uppercase[:options]]
    listed = set()
    for one, other in pairwise(letters):
        joint = _JOINED.fullmatch(text, one.end(), other.start())
        if not joint or one[0] == other[0] or one[0].islower() != other[0].islower():
            continue
        word = _NEXT_WORD.match(text, other.end())
        following = word[1].lower() if word else ""
        # "B, A is wrong" and "B, and I know it" begin a new clause.
        begins_clause = (joint["word"] or "and").lower() == "and" and (
            following in _AFTER_OPTION - {"and", "or", "because", "since", "as"}
            or (not joint["word"] and _EASTERN_CLAUSE.match(following))
            or (other[0] in "AI" and following not in ("", "and", "or", "are"))
        )
        if one.start() in listed or not begins_clause:
            listed |= {one.start(), other.start()}
    return listed


def _is_a_verdict(keyword: str, before: str, after: str) -> bool:
    if _EITHER_BEFORE.search(before) or _EITHER_AFTER.match(after):
        return False  # the question, said again
    word = _NEXT_WORD.match(after)
    return keyword.lower() != "no" or not word or word[1].lower() in _AFTER_NO


def _is_an_option(letter: str, before: str, after: str) -> bool:
    following = word[1] if (word := _NEXT_WORD.match(after)) else ""
    if before.rstrip().endswith(_EASTERN_NAMING) or following.startswith(("型", "형")):
        return False
    if letter.isupper() and _EASTERN.match(following):
        return True  # no article or pronoun comes before these
    if letter.islower():
        marked = _OPENS.search(before) or _ANSWER_BEFORE.search(before)
        return bool(marked) and not following and not re.search(r"\w\($", before)
    if _LABEL_BEFORE.search(before):
        return letter != "I" or not following or following in _AFTER_OPTION
    previous = word[1] if (word := _LAST_WORD.search(before)) else ""
    leads_in = previous.lower() in _LEADING or previous.endswith("ly")
    if previous.lower() in _NAMING or (previous.istitle() and not leads_in and previous != "I"):
        return False  # "vitamin C", "John F. Kennedy"
    if not following or letter not in "AI":
        return True
    if letter == "I":
        return following == "is"
    return following in _AFTER_OPTION or (previous.islower() and following.islower())

"""Finding the verdict in a judge's reply. In doubt there is none: a guess would bias the fit.

What the judge quotes is set aside. The rest can name a winner in three ways: under a label or a
JSON key, in a sentence, or as a letter that stands by itself. All must agree, except that a label
at the end overrules the deliberation before it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evaluation.models import Verdict

LONGEST = 50_000  # characters; a longer reply is a judge that has run away
_FLAGS = re.IGNORECASE | re.MULTILINE

_REPORTS = r"\b(?:says?|said|writes|reads|states|contains|prints|outputs|(?:ends|begins) with)\b"
_QUOTED = re.compile(
    r"""(?P<json>["']: *+(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'))|"""  # kept: its words are no report
    rf"^ *+>.*|{_REPORTS}(?:[^\n.:]{{0,30}}:\s*+(?:```(?s:.*?)```|.+?(?=\. |$))"
    r"| ++(?:\{[^{}\n]*+\}|\[\[\w+\]\]|[\"“'`][^\"”'`\n]*+[\"”'`]))",
    _FLAGS,
)
# Code, and a quotation that is more than a verdict's name.
_LITERAL = re.compile(r"```(?s:.*?)```|\"(?:[^\"\\\n]|\\.)*+\"|“[^“”\n]*+”")
_MARKUP = re.compile(
    r"""\\(?:boxed|text\w*)|```\w*$|</?[a-z_]+>|[*_`"“”„‘«»\[\]{}#<>$\\]|\B['’]|['’]\B"""
    r"|\((?=(?:response )?(?:[AB]|tie)\))|(?<=\b[AB])\)|(?<=\btie)\)",
    _FLAGS,
)

_SPACE = r"[^\S\n]"
_NOUN = rf"(?:response|answer|option|assistant|model){_SPACE}++"
# In prose a lower-case "a" is the article.
_WORD = r"(?P<verdict>(?-i:[AB])|tie)\b"
_CHOICE = rf"(?:{_NOUN}|(?:(?:it['’]s|it is|this is) )?a{_SPACE}+(?=tie))?{_WORD}"
_SIDE = (
    rf"(?:{_NOUN}|the (?=first|second))?(?P<verdict>(?-i:[AB])|(?<=the )(?:first|second))\b"
    r"(?: (?:response|answer|one))?"
)
_LINE = rf"^{_SPACE}*+(?:[-•]{_SPACE}++)?"
_LEAD_IN = (
    r"(?:overall|therefore|thus|so|hence|in (?:conclusion|summary|short|my \w+)|on balance"
    r"|ultimately|all in all|I think|I believe|I conclude|of the two)"
    r",?(?: that)?|(?:between|compared (?:to|with)) (?:response|and|[AB ]){1,12},"
    r"|(?:based on|after|given|considering|comparing|because|since|while|although|for these)\b"
    r"(?:(?!\b(?:alone|only|first)\b)[^.,\n]){0,200}+,"
)
_SENTENCE = (
    rf"(?:{_LINE}|(?<=[.!:;]){_SPACE}++|(?<=, )(?:so|but|and so|therefore) ++)"
    rf"(?:(?:{_LEAD_IN}) ++){{0,2}}"
)
_LINE_END = rf"{_SPACE}*+[.!。]?{_SPACE}*+$"
_NO_LIST = rf"(?!\s*+(?:(?:or|and)\s++)?(?:{_NOUN})?(?:(?-i:[AB])|tie)\s*+(?:[,.]|$|or\b))"
_BREAK = rf"(?:[.!;]|[-–—]{_SPACE}|—|\([^()\n]*+\)(?={_SPACE}*+(?:[.!]|$)))"
_COMMA = r",(?![^,.\n]{1,100}, (?:is|has|was|does|gets)\b)"  # not "A, unlike B, is wrong"
_BECAUSE = rf",?{_SPACE}++(?:because|since|as it)\b"
_ENDS = rf"(?={_LINE_END}|{_SPACE}*+(?:{_BREAK}|{_COMMA}){_NO_LIST}|{_BECAUSE})"
_LABEL = (
    r"(?:(?:final|overall)[ _]?)?(?:verdict|winner|choice|decision|judge?ment|preference"
    r"|(?:better|best|preferred|winning)[ _]*(?:response|answer|one))"
)
_WINS = (
    r"(?:is +(?:(?:clearly|slightly|much|far) +)?(?:the +)?"
    r"(?:better|best|winner|superior|stronger|preferred|preferable)"
    r"(?: +(?:response|answer|one|choice))?|wins|should win|(?:gives|provides) (?:a|the) better \w+"
    r"|better (?:satisfies|addresses|answers) the (?:prompt|question))"
    r"(?: overall| here)?"
)
_UNHEDGED = (
    r"(?![^.\n]{0,300}(?:\?|\b(?:but|however|although|though|if|unless|while|whereas|only)\b"
    r"|\.\s++(?:wait|actually|no,|on second|(?:but|however|yet),? (?:it|that|this))))"
)


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, _FLAGS) for pattern in patterns]


_BARE = re.compile(rf"\s*+(?:{_NOUN})?(?P<verdict>a|b|tie|draw|equal)\s*+[.!。]?\s*+", re.I)
_FIELD = re.compile(
    rf"""(?<!\\)(["'])(?:{_LABEL}|(?:final[ _]?)?answer|result|overall|better|preferred)\1"""
    r"""\s*+:\s*+(["'])(?P<value>[^"'\n]{1,200})\2""",
    re.IGNORECASE,
)
_BRACKETED = re.compile(
    rf"(?:\[\[|\\boxed\{{(?:\\text\w*\{{)?|<(?:verdict|winner|answer)>)\s*+{_CHOICE}\s*+"
    r"(?:\]\]|\}|</)",
    re.IGNORECASE,
)
_LABELLED = _compiled(
    rf"{_SENTENCE}(?:(?:the|my) +)?{_LABEL} *+(?:[:=–—-]|is\b:?)\s*+{_CHOICE}{_ENDS}",
    rf"{_SENTENCE}(?:(?:the|my) +)?(?:final|my) +answer *+(?::|is\b:?)\s*+{_CHOICE}{_ENDS}",
    rf"\A\s*+(?:the +)?(?:answer|response(?![ :]*+\w+ *+,)|result) *+(?::|is\b:?)"
    rf"\s*+{_CHOICE}{_ENDS}",
    rf"{_LINE}(?:answer|overall|output) *+:\s*+{_CHOICE}{_LINE_END}(?=\s*+\Z)",
    rf"{_LINE}{_LABEL}{_SPACE}*+\n\s*+{_CHOICE}{_LINE_END}",
)
_LAST_LINE = re.compile(rf"{_LINE}{_CHOICE}{_LINE_END}(?=\s*+\Z)", _FLAGS)
_SAID = _compiled(
    rf"{_SENTENCE}{_SIDE} +{_WINS}(?:{_ENDS}|(?= +(?:than|as|to)\b)){_UNHEDGED}",
    rf"{_SENTENCE}I(?: would|['’]d|['’]ll)? (?:choose|prefer|pick|select|go with) +{_CHOICE}"
    rf"(?:{_ENDS}|(?= +over\b)){_UNHEDGED}",
    rf"{_SENTENCE}(?:it['’]s|it is|this is) a +(?P<verdict>tie|draw){_ENDS}{_UNHEDGED}",
    rf"(?<=[.,] )(?:so|therefore),? +{_CHOICE}{_LINE_END}",
    # Only as the last word on the two: "Both are equally good. B is shorter" leans to B.
    rf"{_SENTENCE}(?:(?:both|they|the two|the)(?: responses| answers)?(?: A and B)? are (?:about )?"
    r"(?P<verdict>equally (?:good|bad|poor|strong|weak|correct|wrong)|equal|equivalent|tied)"
    rf"(?: in quality| overall)?){_ENDS}{_UNHEDGED}"
    r"(?!(?s:.{0,500}?)\b(?:(?-i:[AB])|first|second)\b)",
    rf"{_SENTENCE}(?P<verdict>neither)(?: response| answer| one)? is better(?: than the other)?"
    rf"{_ENDS}{_UNHEDGED}",
)
_STANDING = re.compile(
    rf"{_LINE}(?P<noun>{_NOUN})?{_WORD}"
    rf"(?={_LINE_END}|{_SPACE}*+(?:{_BREAK}|(?<=tie):|, +(?:it|not)\b){_NO_LIST}|{_BECAUSE})",
    _FLAGS,
)
_HEADING = re.compile(
    rf"{_LINE}(?:{_NOUN})?(?P<verdict>(?-i:[AB])){_SPACE}*+(?:[-–—:.(]|$)", _FLAGS
)
_FAULT = (
    r"\b(?:wrong\w*|incorrect\w*|inaccurate|false|worse|weaker|lose[sr]|fails|misses|omits|lacks"
    r"|invents|hallucinates|errors?|mistakes?|too \w+|off|not (?:correct|right|accurate|answer))\b"
)
# The first words after a letter find fault, and not with the other response.
_FAULTED = re.compile(
    r"\W*+(?:(?!\b(?:(?-i:[AB])|other|both|first|second|no|not|never|nothing|without|avoids"
    rf"|fewer|less|because)\b)[^.\n]){{0,100}}?{_FAULT}",
    re.IGNORECASE,
)
_ANNOUNCES_FAULT = re.compile(rf"{_FAULT}[^.:\n]*:\W*(?:{_NOUN})?\Z", re.IGNORECASE)
_PRAISED = re.compile(
    r"\W*+(?:(?!\b(?:not|less)\b|n['’]t)[^.\n]){0,100}?"
    r"\b(?:because|since|better|best|more|clearer|right|correct\w*|accurate\w*|exact)\b",
    re.IGNORECASE,
)
_OTHER = re.compile(r"\b(?:other|first|second|but|however)\b", re.IGNORECASE)
_FAVOURED = re.compile(
    r"\b(?:(?P<verdict>(?-i:[AB])|first|second)|other)(?: (?:one|response|answer))? ++"
    rf"(?:{_WINS}|takes it|is the only (?:correct|right)"
    r"|is more (?:accurate|correct|helpful)|(?(verdict)(?!)|is (?:right|correct)))\b"
    r"(?!,? (?:but|too|as well)\b)",
    re.IGNORECASE,
)
_CORRECTED = re.compile(
    rf"\b(?:wait|correction|actually|I mean|sorry|on reflection)\W++{_CHOICE}(?={_LINE_END}|,)",
    _FLAGS,
)
# The letter again, as the subject of what follows: "A\n\nResponse A contains an error".
_REPEATED = re.compile(
    rf"(?P<letter>[AB])\W++(?:{_NOUN})?(?P=letter) (?=(?:is|has|contains|gets|makes) |{_FAULT})"
    r"(?![^.\n]*?\b(?:better|best|more|(?<!not )(?:right|correct|accurate))\b)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(
    rf"\W*+(?:(?:while|whereas|but|and) )?{_SIDE} ++(?:"
    r"is (?:(?P<good>right|correct)|(?P<bad>wrong|worse|incorrect|not(?: right| correct)?))"
    r"|(?:beats|outperforms|is(?:(?: and)? more (?:accurate|correct|helpful))+)"
    rf"(?:(?: than)? (?:{_NOUN})?(?!(?P=verdict))[AB])?"
    r") *+(?:[.,;!\n]|\Z|(?=(?:while|whereas|but|and) ))",
    re.IGNORECASE,
)
_SIDES = {"a": Verdict.A, "first": Verdict.A, "b": Verdict.B, "second": Verdict.B}


class Found(NamedTuple):
    verdict: Verdict
    start: int  # of the word that gives it, in the reply


def find_verdict(reply: str, *, cut_off: bool = False) -> Found | None:
    """The reply's one verdict. None if it has none, or several that differ."""
    if len(reply) > LONGEST:
        return None
    if bare := _BARE.fullmatch(_MARKUP.sub(_spaces, reply)):
        return _found(bare)
    own = _unless_all(_QUOTED.sub(lambda m: m["json"] or _struck_out(m), reply), reply)
    prose = _unless_all(_LITERAL.sub(_unless_a_name, _FIELD.sub(_struck_out, own)), own)
    # The end of a reply that was cut off must not pass for the end of a sentence.
    text = _MARKUP.sub(_spaces, prose) + " unfinished" * cut_off
    labelled = [*_fields(own), *_all([_BRACKETED], prose), *_all(_LABELLED, text)]
    found = [*labelled, *_all(_SAID, text), *_standing(text), *_last_line(text)]
    if not found:
        return _weighed(text)
    last = max(found, key=lambda each: each.start)
    if last in labelled:
        found = labelled
    elif _is_taken_back(last, text):
        return None
    # The first mention is the decision; later ones only repeat it.
    return min(found) if len({each.verdict for each in found}) == 1 else None


def _fields(reply: str) -> list[Found]:
    """The outermost JSON keys that name a winner. Read as text, since the JSON may be cut off."""
    depths: dict[int, list[Found]] = {}
    for field in _FIELD.finditer(reply):
        depth = reply.count("{", 0, field.start()) - reply.count("}", 0, field.start())
        if value := find_verdict(field["value"]):
            found = Found(value.verdict, field.start("value") + value.start)
            depths.setdefault(depth, []).append(found)
    return depths[min(depths)] if depths else []


def _weighed(text: str) -> Found | None:
    """A reply of nothing but clauses that all point one way: "A is wrong. B is right."."""
    clauses, at = [], 0
    while clause := _CLAUSE.match(text, at):
        clauses.append(clause)
        at = clause.end()
    winners = [_found(each) for each in clauses if not each["bad"]]
    losers = {_found(each).verdict for each in clauses if each["bad"]}
    compares = losers or not all(each["good"] for each in clauses)
    sides = {each.verdict for each in winners}
    is_clear = compares and len(sides) == 1 and not sides & losers and not text[at:].strip()
    return winners[0] if is_clear else None


def _standing(text: str) -> Iterator[Found]:
    """Letters that open a line, unless they head the discussion of a response."""
    headings = list(_all([_HEADING], text))
    last_other = max((match.start() for match in _OTHER.finditer(text)), default=-1)
    both_headed = len({each.verdict for each in headings}) > 1
    for match in _STANDING.finditer(text):
        found, end = _found(match), match.end()
        if found.verdict == Verdict.TIE:
            yield found
        elif both_headed:
            # "B" above the headings of A and of B is the verdict on them.
            opens = found == headings[0] and not match["noun"] and _is_alone(found, text)
            if opens and any(each.verdict == found.verdict for each in headings[1:]):
                yield found
        elif not _is_faulted(found, text) and text[end:].strip(" .!\r\n"):
            # "Response A" and "A - …" look like headings, and so need praise.
            heading = match["noun"] or text[end : end + 9].lstrip(" ").startswith(("-", "–", "—"))
            taken_up = match["noun"] and _is_alone(found, text) and last_other >= end
            if not heading or (_PRAISED.match(text, end) and not taken_up):
                yield found


def _last_line(text: str) -> list[Found]:
    """A name alone at the end, unless it is one more heading, or announced as the loser."""
    if not (match := _LAST_LINE.search(text)):
        return []
    found = _found(match)
    rivals = (each for each in _all([_HEADING], text) if each.verdict != found.verdict)
    if _ANNOUNCES_FAULT.search(text[max(found.start - 200, 0) : found.start]):
        return []
    headed = [each for each in _all([_HEADING], text) if each.verdict == found.verdict]
    return [] if len(headed) < 2 and any(_is_alone(each, text) for each in rivals) else [found]


def _is_faulted(found: Found, text: str) -> bool:
    repeated = _REPEATED.match(text, found.start)
    return bool(_FAULTED.match(text, repeated.end() if repeated else found.start + 1))


def _is_alone(found: Found, text: str) -> bool:
    return not text[found.start + 1 :].partition("\n")[0].strip(" .!:\r\t")


def _is_taken_back(found: Found, text: str) -> bool:
    return any(
        not match["verdict"] or _found(match).verdict != found.verdict
        for pattern in (_FAVOURED, _CORRECTED)
        for match in pattern.finditer(text, found.start)
    )


def _all(patterns: list[re.Pattern[str]], text: str) -> Iterator[Found]:
    return (_found(match) for pattern in patterns for match in pattern.finditer(text))


def _found(match: re.Match[str]) -> Found:
    return Found(_SIDES.get(match["verdict"].lower(), Verdict.TIE), match.start("verdict"))


def _spaces(match: re.Match[str]) -> str:
    """As many as the match is long, so that places in the text stay valid."""
    return " " * len(match[0])


def _struck_out(match: re.Match[str]) -> str:
    """Not with spaces, which would leave the "Response A" of "Response A says: …" alone."""
    return "~" * (len(match[0]) - 1) + "."


def _unless_a_name(match: re.Match[str]) -> str:
    inside = _MARKUP.sub(" ", match[0])
    ends_reply = match[0].startswith("```") and not match.string[match.end() :].strip()
    short = match[0][0] != "`" and (_BARE.fullmatch(inside) or len(inside.split()) < 2)
    return match[0] if short or (ends_reply and "{" not in match[0]) else _struck_out(match)


def _unless_all(rest: str, whole: str) -> str:
    """A reply that is one quotation or block of code is the judge's own."""
    return rest if re.search(r"\w", rest) else whole

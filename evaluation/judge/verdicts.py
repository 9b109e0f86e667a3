"""Finding the verdict in a judge's reply. In doubt there is none: a guess would bias the fit.

What the judge quotes is set aside. The rest can name a winner in three ways: under a label or a
JSON key, in a sentence, or as a letter that stands by itself. All must agree, except that a label
at the end overrules the deliberation before it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evaluation.judge import patterns
from evaluation.models import Verdict

LONGEST = 50_000  # characters; a longer reply is a judge that has run away
_SIDES = {"a": Verdict.A, "first": Verdict.A, "b": Verdict.B, "second": Verdict.B}


class Found(NamedTuple):
    verdict: Verdict
    start: int  # of the word that gives it, in the reply


def find_verdict(reply: str, *, cut_off: bool = False) -> Found | None:
    """The reply's one verdict. None if it has none, or several that differ."""
    if len(reply) > LONGEST:
        return None
    if bare := patterns.BARE.fullmatch(patterns.MARKUP.sub(_spaces, reply)):
        return _found(bare)
    own = _unless_all(patterns.QUOTED.sub(lambda m: m["json"] or _struck_out(m), reply), reply)
    prose = _unless_all(
        patterns.LITERAL.sub(_unless_a_name, patterns.FIELD.sub(_struck_out, own)), own
    )
    # The end of a reply that was cut off must not pass for the end of a sentence.
    text = patterns.MARKUP.sub(_spaces, prose) + " unfinished" * cut_off
    labelled = [*_fields(own), *_all([patterns.BRACKETED], prose), *_all(patterns.LABELLED, text)]
    found = [*labelled, *_all(patterns.SAID, text), *_standing(text), *_last_line(text)]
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
    for field in patterns.FIELD.finditer(reply):
        depth = reply.count("{", 0, field.start()) - reply.count("}", 0, field.start())
        if value := find_verdict(field["value"]):
            found = Found(value.verdict, field.start("value") + value.start)
            depths.setdefault(depth, []).append(found)
    return depths[min(depths)] if depths else []


def _weighed(text: str) -> Found | None:
    """A reply of nothing but clauses that all point one way: "A is wrong. B is right."."""
    clauses, at = [], 0
    while clause := patterns.CLAUSE.match(text, at):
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
    headings = list(_all([patterns.HEADING], text))
    last_other = max((match.start() for match in patterns.OTHER.finditer(text)), default=-1)
    both_headed = len({each.verdict for each in headings}) > 1
    for match in patterns.STANDING.finditer(text):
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
            if not heading or (patterns.PRAISED.match(text, end) and not taken_up):
                yield found


def _last_line(text: str) -> list[Found]:
    """A name alone at the end, unless it is one more heading, or announced as the loser."""
    if not (match := patterns.LAST_LINE.search(text)):
        return []
    found = _found(match)
    rivals = (each for each in _all([patterns.HEADING], text) if each.verdict != found.verdict)
    if patterns.ANNOUNCES_FAULT.search(text[max(found.start - 200, 0) : found.start]):
        return []
    headed = [each for each in _all([patterns.HEADING], text) if each.verdict == found.verdict]
    return [] if len(headed) < 2 and any(_is_alone(each, text) for each in rivals) else [found]


def _is_faulted(found: Found, text: str) -> bool:
    repeated = patterns.REPEATED.match(text, found.start)
    return bool(patterns.FAULTED.match(text, repeated.end() if repeated else found.start + 1))


def _is_alone(found: Found, text: str) -> bool:
    return not text[found.start + 1 :].partition("\n")[0].strip(" .!:\r\t")


def _is_taken_back(found: Found, text: str) -> bool:
    return any(
        not match["verdict"] or _found(match).verdict != found.verdict
        for pattern in (patterns.FAVOURED, patterns.CORRECTED)
        for match in pattern.finditer(text, found.start)
    )


def _all(wanted: list[re.Pattern[str]], text: str) -> Iterator[Found]:
    return (_found(match) for pattern in wanted for match in pattern.finditer(text))


def _found(match: re.Match[str]) -> Found:
    return Found(_SIDES.get(match["verdict"].lower(), Verdict.TIE), match.start("verdict"))


def _spaces(match: re.Match[str]) -> str:
    """As many as the match is long, so that places in the text stay valid."""
    return " " * len(match[0])


def _struck_out(match: re.Match[str]) -> str:
    """Not with spaces, which would leave the "Response A" of "Response A says: …" alone."""
    return "~" * (len(match[0]) - 1) + "."


def _unless_a_name(match: re.Match[str]) -> str:
    inside = patterns.MARKUP.sub(" ", match[0])
    ends_reply = match[0].startswith("```") and not match.string[match.end() :].strip()
    short = match[0][0] != "`" and (patterns.BARE.fullmatch(inside) or len(inside.split()) < 2)
    return match[0] if short or (ends_reply and "{" not in match[0]) else _struck_out(match)


def _unless_all(rest: str, whole: str) -> str:
    """A reply that is one quotation or block of code is the judge's own."""
    return rest if re.search(r"\w", rest) else whole

"""Which names in a response are hidden, and how much around them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from evaluation.masking import known_names
from evaluation.masking.finding import GAPS, Kind, Name, find_names, key_of
from evaluation.masking.folding import GAP, character_end, close_up, fold

MASK = "[name hidden]"
NEARBY = 60  # characters on either side of a name

_DATE = r"\d{4}-\d\d-\d\d|2[3-9](?:0\d|1[0-2])|0\d{3}"
_NUMBER = r"[a-z]?\d{1,3}(?:[.x]\d{1,3})?[bkm]|[a-z]?\d(?:[.,]\d{1,2}){0,2}[a-z]?"
_PART = rf"(?:{_DATE}|{_NUMBER}|[vr]\d\d?|{'|'.join(known_names.VARIANTS)})"
_CAPITAL_PART = "|".join(known_names.CAPITAL_VARIANTS)
_VERSION_PART = re.compile(
    rf"{GAPS}(?:[-:@.]?{GAPS}(?:[a-z]{{0,3}}\d[a-z\d]*+|{_PART}|{_CAPITAL_PART}|com|cn)"
    rf"| {GAPS}(?:{_PART}|(?P<capital>{_CAPITAL_PART}))(?![%'’])| ai(?=['’]s)"
    rf"|,? {GAPS}(?:version|versi[oó]ne?|версия) {GAPS}v?\d[\d.]*(?<!\.)[a-z]?"
    rf"| ?\((?:version )?{_PART}(?:[- ]{_PART}){{0,3}}\))(?![a-z\d])"
)
_JOINED = re.compile(rf"{GAPS}(?:['’]s)?[-/ ]?{GAPS}")
_HARMLESS = re.compile(known_names.HARMLESS)
_TALK_OF_AI = re.compile(
    r"(?<![a-z])(?:ai|ia|ki|llm|assist[ae]nte?|asistente|chatbot|language model|sprachmodell"
    r"|(?:trained|developed|created|built|made) by|(?:created|trained|made) me|my name"
    r"|(?:created|developed|trained) at|regards|sincerely)(?![a-z])"
    r"|modelo de l|modele de l|模型|助手|モデル|アシスタント|모델|어시스턴트|نموذج|मॉडल|মডেল"
)
# A prompt that names Google does not make "I was trained by Google" safe to show.
_SPEAKS_OF_ITSELF = re.compile(
    r"\b(?:i am|i['’]m|my name is|call me|ich bin|je suis|soy|sou|sono|我是"
    r"|(?:i am|i['’]m|i was|as an? )[^.!?\n]{0,50}"
    r"(?:(?:made|created|developed|trained|built) (?:by|at)|(?:model|assistant|ai) (?:from|by)))"
    r" ?\Z"
)


class Masked(NamedTuple):
    text: str
    names_hidden: int


class _Span(NamedTuple):
    start: int
    end: int
    hidden: bool


def mask(text: str, names: Iterable[str], *, given: Iterable[str] = ()) -> Masked:
    """Hide a study's `names`, and every well-known name that the `given` texts do not hold.

    `given` is the prompt and the reference, which are the same for all models.
    """
    own, context = frozenset(names), "\n".join(given)
    typed = _mask(text, fold(text), own, context)
    if (closed := close_up(typed.text)) == typed.text:
        return typed
    drawn = _mask(typed.text, fold(closed), own, context)
    return Masked(drawn.text, typed.names_hidden + drawn.names_hidden)


def _mask(text: str, folded: str, own: frozenset[str], given: str) -> Masked:
    found = find_names(folded, own)
    if not found:
        return Masked(text, 0)
    allowed = _allowed(given, own)
    spans = [_span(text, folded, name, allowed) for name in found]
    hidden = [span for span in _merged(folded, spans) if span.hidden]
    pieces, at = [], 0
    for start, end, _ in hidden:
        # Emphasis that opens or closes inside a name would be left half open.
        marks = "".join(set(text[start:end]) & set("*_`"))
        pieces.append(text[at:start].rstrip(marks))
        at = character_end(text, end)
        while marks and at < len(text) and text[at] in marks:
            at += 1
    return Masked(MASK.join([*pieces, text[at:]]), len(hidden))


def _allowed(given: str, own: frozenset[str]) -> set[str]:
    """The names in the prompt and reference, with each step of their versions."""
    context, keys = fold(given), set()
    for name in find_names(context, own):
        ends = [name.end, *_version_ends(given, context, name.end)]
        keys |= {name.key, *(key_of(context[name.start : end]) for end in ends)}
    return keys


def _span(text: str, folded: str, name: Name, allowed: set[str]) -> _Span:
    end = max([name.end, *_version_ends(text, folded, name.end)])
    if name.kind is Kind.OWN:
        # "to model a system" does not name model-a.
        return _Span(name.start, end, not text.endswith("model a", name.start, name.end))
    before = folded[max(0, name.start - 2 * NEARBY) : name.start].replace(GAP, "")
    itself = bool(_SPEAKS_OF_ITSELF.search(before))
    numbered = any(map(str.isdigit, folded[name.end : end]))
    given = (key_of(folded[name.start : end]) if numbered else name.key) in allowed
    if (given and not itself) or _HARMLESS.match(folded, name.start):
        return _Span(name.start, end, False)
    nearby = before[-NEARBY:] + " " + folded[name.end : name.end + NEARBY]
    marked = numbered or bool(_TALK_OF_AI.search(nearby))
    return _Span(name.start, end, itself or _reads_as_name(text, folded, name, marked))


def _reads_as_name(text: str, folded: str, name: Name, marked: bool) -> bool:
    """`marked` says that it has a version, or stands in talk of an AI."""
    written = text[name.start : name.end]
    capital = not any(word.islower() for word in written.split())
    if name.kind is Kind.MOSTLY_WORD:
        like_an_id = re.match(r"-\d", folded[name.end : name.end + 2])
        return (capital and marked) or bool(like_an_id and text[name.start - 1] != "\\")
    return name.kind is Kind.DISTINCT or capital or marked


def _version_ends(text: str, folded: str, at: int) -> list[int]:
    """Where each part of the version after a name ends: -V3, 3.5 Sonnet, 8B Instruct."""
    ends: list[int] = []
    while len(ends) < 12 and (part := _VERSION_PART.match(folded, at)):
        if part["capital"] and text[part.start("capital")].islower():
            break
        ends.append(at := part.end())
    return ends


def _merged(folded: str, spans: list[_Span]) -> list[_Span]:
    """Names side by side go under one mask, so that no maker is left beside it."""
    merged = spans[:1]
    for span in spans[1:]:
        last = merged[-1]
        if span.start <= last.end or _JOINED.fullmatch(folded, last.end, span.start):
            merged[-1] = _Span(last.start, max(last.end, span.end), last.hidden or span.hidden)
        else:
            merged.append(span)
    return merged

"""The ways in which a judge words a verdict, quotes one or takes one back."""

import re

_FLAGS = re.IGNORECASE | re.MULTILINE

_REPORTS = r"\b(?:says?|said|writes|reads|states|contains|prints|outputs|(?:ends|begins) with)\b"
QUOTED = re.compile(
    r"""(?P<json>["']: *+(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'))|"""  # kept: its words are no report
    rf"^ *+>.*|{_REPORTS}(?:[^\n.:]{{0,30}}:\s*+(?:```(?s:.*?)```|.+?(?=\. |$))"
    r"| ++(?:\{[^{}\n]*+\}|\[\[\w+\]\]|[\"“'`][^\"”'`\n]*+[\"”'`]))",
    _FLAGS,
)
# Code, and a quotation that is more than a verdict's name.
LITERAL = re.compile(r"```(?s:.*?)```|\"(?:[^\"\\\n]|\\.)*+\"|“[^“”\n]*+”")
MARKUP = re.compile(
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


BARE = re.compile(rf"\s*+(?:{_NOUN})?(?P<verdict>a|b|tie|draw|equal)\s*+[.!。]?\s*+", re.I)
FIELD = re.compile(
    rf"""(?<!\\)(["'])(?:{_LABEL}|(?:final[ _]?)?answer|result|overall|better|preferred)\1"""
    r"""\s*+:\s*+(["'])(?P<value>[^"'\n]{1,200})\2""",
    re.IGNORECASE,
)
BRACKETED = re.compile(
    rf"(?:\[\[|\\boxed\{{(?:\\text\w*\{{)?|<(?:verdict|winner|answer)>)\s*+{_CHOICE}\s*+"
    r"(?:\]\]|\}|</)",
    re.IGNORECASE,
)
LABELLED = _compiled(
    rf"{_SENTENCE}(?:(?:the|my) +)?{_LABEL} *+(?:[:=–—-]|is\b:?)\s*+{_CHOICE}{_ENDS}",
    rf"{_SENTENCE}(?:(?:the|my) +)?(?:final|my) +answer *+(?::|is\b:?)\s*+{_CHOICE}{_ENDS}",
    rf"\A\s*+(?:the +)?(?:answer|response(?![ :]*+\w+ *+,)|result) *+(?::|is\b:?)"
    rf"\s*+{_CHOICE}{_ENDS}",
    rf"{_LINE}(?:answer|overall|output) *+:\s*+{_CHOICE}{_LINE_END}(?=\s*+\Z)",
    rf"{_LINE}{_LABEL}{_SPACE}*+\n\s*+{_CHOICE}{_LINE_END}",
)
LAST_LINE = re.compile(rf"{_LINE}{_CHOICE}{_LINE_END}(?=\s*+\Z)", _FLAGS)
SAID = _compiled(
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
STANDING = re.compile(
    rf"{_LINE}(?P<noun>{_NOUN})?{_WORD}"
    rf"(?={_LINE_END}|{_SPACE}*+(?:{_BREAK}|(?<=tie):|, +(?:it|not)\b){_NO_LIST}|{_BECAUSE})",
    _FLAGS,
)
HEADING = re.compile(rf"{_LINE}(?:{_NOUN})?(?P<verdict>(?-i:[AB])){_SPACE}*+(?:[-–—:.(]|$)", _FLAGS)
_FAULT = (
    r"\b(?:wrong\w*|incorrect\w*|inaccurate|false|worse|weaker|lose[sr]|fails|misses|omits|lacks"
    r"|invents|hallucinates|errors?|mistakes?|too \w+|off|not (?:correct|right|accurate|answer))\b"
)
# The first words after a letter find fault, and not with the other response.
FAULTED = re.compile(
    r"\W*+(?:(?!\b(?:(?-i:[AB])|other|both|first|second|no|not|never|nothing|without|avoids"
    rf"|fewer|less|because)\b)[^.\n]){{0,100}}?{_FAULT}",
    re.IGNORECASE,
)
ANNOUNCES_FAULT = re.compile(rf"{_FAULT}[^.:\n]*:\W*(?:{_NOUN})?\Z", re.IGNORECASE)
PRAISED = re.compile(
    r"\W*+(?:(?!\b(?:not|less)\b|n['’]t)[^.\n]){0,100}?"
    r"\b(?:because|since|better|best|more|clearer|right|correct\w*|accurate\w*|exact)\b",
    re.IGNORECASE,
)
OTHER = re.compile(r"\b(?:other|first|second|but|however)\b", re.IGNORECASE)
FAVOURED = re.compile(
    r"\b(?:(?P<verdict>(?-i:[AB])|first|second)|other)(?: (?:one|response|answer))? ++"
    rf"(?:{_WINS}|takes it|is the only (?:correct|right)"
    r"|is more (?:accurate|correct|helpful)|(?(verdict)(?!)|is (?:right|correct)))\b"
    r"(?!,? (?:but|too|as well)\b)",
    re.IGNORECASE,
)
CORRECTED = re.compile(
    rf"\b(?:wait|correction|actually|I mean|sorry|on reflection)\W++{_CHOICE}(?={_LINE_END}|,)",
    _FLAGS,
)
# The letter again, as the subject of what follows: "A\n\nResponse A contains an error".
REPEATED = re.compile(
    rf"(?P<letter>[AB])\W++(?:{_NOUN})?(?P=letter) (?=(?:is|has|contains|gets|makes) |{_FAULT})"
    r"(?![^.\n]*?\b(?:better|best|more|(?<!not )(?:right|correct|accurate))\b)",
    re.IGNORECASE,
)
CLAUSE = re.compile(
    rf"\W*+(?:(?:while|whereas|but|and) )?{_SIDE} ++(?:"
    r"is (?:(?P<good>right|correct)|(?P<bad>wrong|worse|incorrect|not(?: right| correct)?))"
    r"|(?:beats|outperforms|is(?:(?: and)? more (?:accurate|correct|helpful))+)"
    rf"(?:(?: than)? (?:{_NOUN})?(?!(?P=verdict))[AB])?"
    r") *+(?:[.,;!\n]|\Z|(?=(?:while|whereas|but|and) ))",
    re.IGNORECASE,
)

"""Whether a response settles on the right one of a closed set of answers."""

import re
import unicodedata

from evaluation.scoring.choices import YES_NO, Choices
from evaluation.scoring.score import Score, ambiguous
from evaluation.scoring.statements import after_retraction, sentences, statements, without_json

MAX_SENTENCE = 1000  # characters read of one sentence
MAX_SENTENCES = 400

_MARKUP = re.compile(r"\\(?:text[a-z]{0,2}|math[a-z]{2})\{([^{}]*)\}|[*`$]|\\[()\[\]]|\b_+|_+\b")
_LEAD_IN = re.compile(
    r"(?:\W|(?:so|therefore|thus|hence|well|in short|actually|clearly|definitely|probably"
    r"|most likely|option|choice|letter|I (?:think|believe|would say)|I['’]d say|it['’]s|it is)\b"
    r"|(?:[a-z]+ )?(?:verdict|conclusion|label|sentiment|category|classification|result|final):)*+",
    re.IGNORECASE,
)
_OR = re.compile(
    r"\W{0,4}(?:/|\b(?:(?:or|and|maybe|perhaps|possibly|but it could be)\b\W{0,3}){1,3})"
    r"(?:option )?\W?|, (?=\w+(?:,|\.?$| or | and ))",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"(?:\bnot|n['’]t|\bneither|\bnor|\brather than|\binstead of|\bnon|\bnone of"
    r"|\banything but|\bfar from)"
    r"(?: (?:an?|the|be|very|really|option))*\W{0,2}$",
    re.IGNORECASE,
)
_REJECTED = re.compile(r"\W{0,2}(?:is|are|would be) ?(?:not|n['’]t|wrong|incorrect|false|a trap)")
_UNSURE = re.compile(
    r"\bI(?: am|['’]m)? (?:can ?not|can['’]t|do not|don['’]t|won['’]t|will not|unable|not sure)"
    r"|\b(?:depends|unclear|maybe|perhaps|(?:^|is |be )either|dunno|no idea"
    r"|may or may not|could be|might be|hard to say)\b",
    re.IGNORECASE,
)
_RATED = re.compile(r"[^:]*: ?[\d.]+%?\W*")
_CONCLUSION = re.compile(r"(?:^|, )(?:so|therefore|thus|hence)\b,? (.*)", re.IGNORECASE)
_CONCESSION = re.compile(r"^(?:al)?though\b[^,]*,|\bdespite\b[^,]*", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|cannot|never|no)\b|n['’]t\b", re.IGNORECASE)
_SUPPOSING = re.compile(r"\b(?:if|whether|may|might|could|unless)\b|\?", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:] |\b(?:because|since|as|but|so|and)\b")
_YES_NO_QUESTION = re.compile(
    r"\b(?:is|are|was|were|does|do|did|can|has|have|will) ([^.?!\n]{1,200})\?", re.IGNORECASE
)
# Words that are answers only where no noun or verb follows: "no divisor", "A pear", "I think".
_ALONE = r"(?![-'’]\w| (?!(?:or|and|is(?! \w+ing)|because|since|as|rather|it|this|but)\b)[a-z\d])"


def short_answer(answer: str, choices: Choices, question: str = "") -> Score:
    text = _MARKUP.sub(r"\1", unicodedata.normalize("NFKC", without_json(answer)))
    parts = [each[:MAX_SENTENCE] for each in sentences(text)]
    parts[1:-MAX_SENTENCES] = []
    reader = _Reader(choices)
    corrected = after_retraction(text)
    found = reader.stated(corrected, [each[:MAX_SENTENCE] for each in sentences(corrected)])
    is_marked = statements(text) or text.lstrip().startswith("[")
    if not found and choices.wordings == YES_NO and parts and not is_marked:
        found = _concluded(parts[-1], question)
    if found := found or reader.stated(text, parts):
        return _score(found, choices)
    sure = [part for part in parts if not _UNSURE.search(part)]
    found = _restated(sure, question) if choices.wordings == YES_NO else set()
    found = found or reader.mentioned(sure)
    if len(found) > 1:
        return ambiguous(f"it names {' and '.join(sorted(found))}, and marks none as the answer")
    if found:
        return _score(found, choices)
    is_sure = parts and parts[0] in sure and parts[-1] in sure
    is_yes_no = "yes" in choices.wordings
    if is_sure and (not choices.are_known or (is_yes_no and _is_to_the_point(parts[-1], question))):
        return ambiguous("it may answer in other words")
    return Score(0, "settles on no answer")


def _score(found: set[str], choices: Choices) -> Score:
    return Score(1) if found == {choices.right} else Score(0, f"read {' or '.join(sorted(found))}")


class _Reader:
    def __init__(self, choices: Choices) -> None:
        self._choices = list(choices.wordings)
        forms = []
        for place, (choice, wordings) in enumerate(choices.wordings.items()):
            for words in filter(None, wordings):
                alone = _ALONE if re.search(r"\bnot?$", words) else ""
                forms.append((len(words), place, f"(?i:{re.escape(words)}){alone}"))
            if re.fullmatch("[A-J]", choice):
                alone = _ALONE if choice in "AI" else ""
                forms.append((1, place, rf"{choice}{alone}|{choice.lower()}(?=[)\]]|\.?$)"))
        forms.sort(reverse=True)  # "pear tart" before "pear"
        self._meanings = [self._choices[place] for _, place, _ in forms]
        either = "|".join(f"({form})" for *_, form in forms)
        self._label = re.compile(rf"(?<![A-Za-z\d'’])(?:{either})(?![A-Za-z\d])")

    def stated(self, text: str, parts: list[str]) -> set[str]:
        """The answer at a mark; else one that closes, opens or is bracketed. Two are a hedge."""
        for stated, _ in statements(text):
            if found := self._opening(stated.strip().partition("\n")[0][:MAX_SENTENCE]):
                return found
        if not parts:
            return set()
        lines = [line[:MAX_SENTENCE] for line in text.splitlines() if line.strip()]
        if [self._opening(line) for line in lines[:2]] == [{"A"}, {"B"}]:
            return set()  # the options, repeated
        if sum(bool(self._opening(line) and _RATED.fullmatch(line)) for line in lines[:2]) == 2:
            return set()  # a chance for each label
        if found := self._closing(parts) or self._opening(lines[0], whole_clause=True):
            return found
        for part in reversed(parts):
            if found := {
                self._meaning(label)
                for label in self._labels(part)
                if part[label.start() - 1 : label.end() + 1] == f"[{label[0]}]"
            }:
                return found
        return set()

    def mentioned(self, parts: list[str]) -> set[str]:
        return {
            self._meaning(label)
            for part in parts
            if not re.search(r"(?i)^if\b|\?", part)
            for label in self._labels(_CONCESSION.sub("", part))
        }

    def _meaning(self, label: re.Match[str]) -> str:
        return self._meanings[(label.lastindex or 1) - 1]

    def _labels(self, text: str) -> list[re.Match[str]]:
        return [
            label
            for label in self._label.finditer(text)
            if not _DENIED.search(text[max(0, label.start() - 40) : label.start()])
            and not _REJECTED.match(text, label.end())
        ]

    def _opening(self, text: str, *, whole_clause: bool = False) -> set[str]:
        text = _LEAD_IN.sub("", text, count=1)
        label = self._label.match(text)
        if not label or _REJECTED.match(text, label.end()):
            return set()
        found, rest = {self._meaning(label)}, text[label.end() :]
        while (joint := _OR.match(rest)) and (label := self._label.match(rest, joint.end())):
            found.add(self._meaning(label))
            rest = rest[label.end() :]
        goes_on = re.match(r"\?| (?!because|since|as\b|it\b|is (?:the )?(?:correct|right))\w", rest)
        return set() if whole_clause and goes_on and len(found) == 1 else found

    def _closing(self, parts: list[str]) -> set[str]:
        """A last clause that is only a label, unless it answers the response's own question."""
        if len(parts) > 1 and parts[-2].endswith("?"):
            return set()
        clause = _LEAD_IN.sub(
            "", re.split(r"\bso\b|, but(?= (?:yes|no)\W*$)", parts[-1])[-1], count=1
        )
        label = self._label.match(clause)
        if label and re.fullmatch(r"[^\w?]*", clause[label.end() :]):
            return {self._meaning(label)}
        concludes = re.match(r"(?i)so\b|therefore|thus|hence|actually", parts[-1])
        return self._opening(parts[-1], whole_clause=True) if concludes else set()


def _concluded(sentence: str, question: str) -> set[str]:
    """ "So 91 is not prime" at the end outweighs a "Yes" at the start."""
    conclusion = _CONCLUSION.search(sentence)
    is_plain = conclusion and not re.search(r"(?i)[,;\[]|\b(?:yes|no|true|false)\b", conclusion[1])
    return _restated([conclusion[1]], question) if conclusion and is_plain else set()


def _restated(parts: list[str], question: str) -> set[str]:
    """Yes or no from the last clause that repeats the question: "91 is not a prime number"."""
    asked = _YES_NO_QUESTION.search(question)
    if not asked or _NEGATION.search(asked[1]):
        return set()
    wanted = _stems(asked[1])
    for part in reversed(parts):
        for clause in [] if _SUPPOSING.search(part) else reversed(_CLAUSE_END.split(part)):
            said = iter(_stems(clause))
            # In order, since "Mars is larger than Venus" is no yes to "Is Venus larger than Mars?"
            if wanted and all(word in said for word in wanted):
                # "97 is a prime with no other divisor" denies nothing that was asked.
                asked_part = clause.lower().rpartition(wanted[-1])[0]
                return {"no" if _NEGATION.search(asked_part) else "yes"}
            if re.match(r"\W*(?:it|they) ", clause, re.I) and _ends_alike(_stems(clause), wanted):
                return {"no" if _NEGATION.search(clause) else "yes"}
    return set()


def _is_to_the_point(sentence: str, question: str) -> bool:
    """Whether it is a full statement about the question's subject, such as "91 is composite"."""
    subjects = {"it", "they", *_stems(question)[1:]}
    return bool(re.search(r"\w\.$", sentence) and subjects.intersection(_stems(sentence)))


def _ends_alike(said: list[str], wanted: list[str]) -> bool:
    """Whether "it is not prime", or a bare "it is not", says all that it says of the question."""
    rest = [word for word in said[1:] if word not in ("i", "are", "doe", "do", "not", "isn", "t")]
    return rest == wanted[len(wanted) - len(rest) :]


def _stems(text: str) -> list[str]:
    words = re.findall(r"\w+", text.lower())
    return [word.removesuffix("s") for word in words if word not in ("a", "an", "the", "number")]

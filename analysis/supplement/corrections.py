"""Methods that were corrected after a release, so that its supplements can give other figures."""

import re
from typing import NamedTuple


class Correction(NamedTuple):
    method: int  # the first METHOD_VERSION that has it
    figures: str  # a pattern for the start of a path in results.json, or for "score NAME"
    what: str


CORRECTIONS = (
    Correction(5, "score final_number$", "how the final number of a response is found"),
    Correction(5, "score json_schema$", "a schema's `format` is now checked"),
    Correction(6, r"(alarms|verdicts)\b", "the alarm allows for each rater's taste for each model"),
    Correction(
        9,
        r"judges\[.*\]\.(low|high)$",
        "the interval of a judge's position bias keeps the two orders of a pair together",
    ),
)


def correction_since(method: object, figure: str) -> Correction | None:
    """The correction that can explain why this figure differs in a supplement of that method."""
    later = (each for each in CORRECTIONS if isinstance(method, int) and method < each.method)
    return next((each for each in later if re.match(each.figures, figure)), None)

"""Names that may be two spellings of one, as hand-typed and merged files have them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from evaluation.common.text import counted
from evaluation.tables.problems import Problems, quoted

ONLY_IN_SPELLING = "only in letter case, spacing, a final dot or .0"  # how `alike_ids` differ


def refuse_lookalikes(
    column: str, stored: Iterable[str], named: Iterable[tuple[str, int]], problems: Problems
) -> None:
    """`GPT` beside `gpt` may be one name or two, and guessing either way would change results."""
    seen = set(stored)
    spellings = {_look(name): name for name in seen}
    for name, line in named:
        if name not in seen:
            seen.add(name)
            if (other := spellings.setdefault(_look(name), name)) != name:
                problems.add(
                    line,
                    f"{column} {quoted(name)} differs from {quoted(other)} only in letter case, "
                    "spacing or a final dot; spell them alike, or clearly apart",
                )


def check_prompt_ids(
    texts: Mapping[str, str], lines: Mapping[str, int], problems: Problems
) -> list[str]:
    """Refuse `P1` beside `p1` and `7.0` beside `7`, unless their texts show two prompts.

    `texts` has every prompt, by id, and `lines` the new ones. Returns a note on those let in.
    """
    apart = []
    for key, other in alike_ids(texts, lines):
        pair = f"{quoted(key)} differs from {quoted(other)}"
        if texts[key] and texts[other] and texts[key].split() != texts[other].split():
            apart.append(f"on {problems.place(lines[key])}, {pair}")
        else:
            problems.add(
                lines[key],
                f"prompt_id {pair} {ONLY_IN_SPELLING}; spell them alike, or if they are two "
                "prompts, give each its own text in the prompt column",
            )
    return [
        f"{counted(len(apart), 'prompt_id')} much like another: {first}. Their texts differ, so "
        "they are separate prompts."
        for first in apart[:1]
    ]


def alike_ids(keys: Iterable[str], new: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """A spreadsheet adds `.0` to a whole number. `007` and `1.10` are ids of their own."""
    spellings: dict[str, str] = {}
    for key in sorted(keys, key=lambda key: new.get(key, -1)):
        other = spellings.setdefault(re.sub(r"^(\d+)[.,]0+$", r"\1", _look(key)), key)
        if other != key and key in new:
            yield key, other


def _look(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")

"""A next step or a refusal, said once for the terminal and for the site."""

from dataclasses import dataclass
from typing import Self

from evaluation.models import Study
from evaluation.studies.command_line import command_line


@dataclass(frozen=True)
class Step:
    """How to do what the words before it say. The site puts a button in its place if it has one."""

    action: str  # a command's name, or a page's
    words: str
    command: str = ""  # in backticks
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.words + self.command

    def option(self, flag: str) -> str | None:
        return dict(zip(self.arguments, self.arguments[1:], strict=False)).get(flag)


class Advice(str):
    """The terminal's text, so it can be printed, raised or put in JSON. The site reads `parts`.

    Join it to other text with `Advice(...)`: an f-string would keep only the terminal's words.
    """

    parts: tuple[str | Step, ...]

    def __new__(cls, *parts: str | Step) -> Self:
        advice = super().__new__(cls, "".join(map(str, parts)))
        advice.parts = tuple(each for part in parts for each in parts_of(part))
        return advice


def parts_of(said: str | Step) -> tuple[str | Step, ...]:
    return said.parts if isinstance(said, Advice) else (said,)


def by_command(command: str, study: Study, *arguments: object, words: str = " with ") -> Step:
    spelled = command_line(command, study, *arguments)
    return Step(command, words, spelled, tuple(map(str, arguments)))


def terminal_only(words: str) -> Step:
    """Words about flags and commands, which mean nothing beside a form."""
    return Step("", words)

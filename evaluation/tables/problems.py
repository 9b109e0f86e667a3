"""Collecting a file's bad rows, so that one run reports them all."""

from evaluation.common.errors import UserError

MAX_LISTED = 20
MAX_COLLECTED = 1000


def quoted(text: str, width: int = 60) -> str:
    """A cell as it appears in a message: on one line, and short."""
    return repr(text if len(text) <= width else text[:width] + "…")


class Problems:
    def __init__(self, source: str, unit: str = "line") -> None:
        self._source, self._unit = source, unit
        self._found: set[tuple[int, str]] = set()

    @property
    def found(self) -> list[tuple[int, str]]:
        return sorted(self._found)

    def place(self, line: int) -> str:
        return f"{self._unit} {line}"

    def add(self, line: int, message: str) -> None:
        self._found.add((line, message))
        if len(self._found) >= MAX_COLLECTED:
            self.check()

    def check(self) -> None:
        """Refuse the file if anything was found."""
        if not self._found:
            return
        found = self.found
        listed = [f"  {self.place(line)}: {message}" for line, message in found[:MAX_LISTED]]
        if more := len(found[MAX_LISTED:]):
            listed.append(f"  and {'at least ' * (len(found) >= MAX_COLLECTED)}{more} more")
        heading = f"Nothing was stored from {self._source}. Correct these rows and try again:"
        raise UserError("\n".join([heading, *listed]))

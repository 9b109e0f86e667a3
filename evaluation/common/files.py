"""Reading a user's file, within a size limit and in the encodings that people save."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import islice
from pathlib import Path

from evaluation.common.errors import UserError

MAX_FILE_MEGABYTES = 256
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# The last two are GBK and Shift-JIS, with their extensions. Windows-1250 and 1251 are left to
# --encoding: listed here, they are taken for ordinary Windows-1252 files.
_ENCODINGS = (*_UNICODE, "cp1252", "gb18030", "cp932")
_NAMES = {"GB18030": "GBK (GB18030)", "CP932": "Shift-JIS (CP932)"}
_SPECIAL = re.compile(r"[^\x00-\x7f]")
_reading: ContextVar[tuple[str | None, Callable[[str], None]]] = ContextVar(
    "reading", default=(None, warnings.warn)
)


@contextmanager
def reading_as(encoding: str | None, warn: Callable[[str], None]) -> Iterator[None]:
    """Within it, files that are not Unicode are read in `encoding`, or else guessed aloud."""
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise UserError(
            f"--encoding {encoding} is not an encoding. Give one such as windows-1251, "
            "windows-1250, gbk or shift-jis."
        ) from None
    token = _reading.set((encoding, cache(warn)))  # a file may be read twice
    try:
        yield
    finally:
        _reading.reset(token)


def read_text(path: Path) -> str:
    return decode(path, read_bytes(path))


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    check_size(path, len(data))
    return data


def decode(path: Path, data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    given, warn = _reading.get()
    is_unicode = (guess["encoding"] or "").lower() in _UNICODE
    encoding = (None if is_unicode else given) or guess["encoding"] or "utf-8"
    name = _NAMES.get(encoding, encoding)
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise UserError(
            f"{path} is not readable text from byte {getattr(error, 'start', 0):,} on, read as "
            f"{name}. Save it as UTF-8, or name its encoding with --encoding."
        ) from error
    if text.isascii():
        return text
    if is_unicode and given and not given.lower().startswith("utf"):
        warn(f"{path} is Unicode ({name}), so --encoding {given} was not used for it.")
    elif not (is_unicode or given):
        warn(
            f"{path} is not Unicode, and was read as {name}. {_special_line(text)}\n"
            "If that looks wrong, name the encoding, such as --encoding windows-1251 (Cyrillic) "
            "or --encoding windows-1250 (Central European), or save the file as UTF-8."
        )
    return text


def _special_line(text: str) -> str:
    """Of the first lines with special characters, the one that shows the most."""
    found = (
        (number, line[max(0, first.start() - 30) :][:100].strip())
        for number, line in enumerate(lines_of(text), 1)
        if (first := _SPECIAL.search(line))
    )
    number, line = max(islice(found, 50), key=lambda each: len(_SPECIAL.findall(each[1])))
    return f"Line {number:,} reads:\n  {line}"


def lines_of(text: str) -> Iterator[str]:
    """With their ends. StringIO would copy the text at four bytes a character."""
    return (line[0] for line in re.finditer(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n", text))


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_MEGABYTES * 2**20:
        raise UserError(f"{path} holds more than {MAX_FILE_MEGABYTES} MB. Split it, say by week.")

"""Reading a user's file, within a size limit and in the encodings that people save."""

import re
from collections.abc import Iterator
from pathlib import Path

from evaluation.common.errors import UserError

MAX_FILE_MEGABYTES = 256
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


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
    try:
        return data.decode(guess["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is not readable text from byte {error.start:,} on. Save it as UTF-8."
        ) from error


def lines_of(text: str) -> Iterator[str]:
    """With their ends. StringIO would copy the text at four bytes a character."""
    return (line[0] for line in re.finditer(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n", text))


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_MEGABYTES * 2**20:
        raise UserError(f"{path} holds more than {MAX_FILE_MEGABYTES} MB. Split it, say by week.")

"""Inspect's logs: one JSON document, or a `.eval` archive with a document for each sample."""

import io
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from evaluation.common.errors import UserError
from evaluation.common.files import check_size
from evaluation.conversations.tool_calls import ToolCall
from evaluation.importing.logs.runs import (
    Attempt,
    Prompt,
    Run,
    conversation,
    spelled,
    stable_key,
    text_of,
)

Document = dict[str, Any]
# As Inspect counts them: correct, partly, incorrect, and no answer given.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_HEADER, _START = "header.json", "_journal/start.json"


def is_log(document: Document) -> bool:
    spec = document.get("eval")
    return isinstance(spec, dict) and {"task", "model", "created"} <= spec.keys()


def read_archive(path: Path, data: bytes) -> Run | None:
    """None for another kind of archive, such as a workbook."""
    from backports.zstd import ZstdError, zipfile  # Python's own reads Zstandard from 3.14

    names: list[str] = []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = list(dict.fromkeys(archive.namelist()))  # of two with a name, the last counts
            if _HEADER not in names and _START not in names:
                return None
            check_size(path, sum(member.file_size for member in archive.infolist()))
            header = json.loads(archive.read(_HEADER if _HEADER in names else _START))
            samples = (json.loads(archive.read(n)) for n in names if n.startswith("samples/"))
            return read_log(str(path), header, samples)
    except (zipfile.BadZipFile, ZstdError) as error:
        if names or path.suffix == ".eval":
            raise UserError(f"{path} is damaged or cut short ({error}). Copy it again.") from error
        return None


def read_log(source: str, header: Document, samples: Iterable[Document]) -> Run:
    spec, status = header["eval"], header.get("status", "started")
    if status == "started":
        raise UserError(
            f"Inspect has not finished {source}. Wait for it, finish it with `inspect eval-retry`, "
            "or move it out of the folder."
        )
    found = {(each["epoch"], str(each["id"])): _attempt(spec, each) for each in samples}
    if status == "success" and not found:
        raise UserError(f"{source} holds no samples. Run Inspect without --no-log-samples.")
    notes = [f"{source} ended with the status {status!r}, so it may lack samples."]
    return Run(
        "Inspect",
        source,
        datetime.fromisoformat(spec["created"]),
        list(_kept_apart(found)),
        spec.get("task_id", ""),
        notes * (status != "success"),
    )


def _kept_apart(found: dict[tuple[int, str], Attempt]) -> Iterator[Attempt]:
    """Samples with the same words can differ in an image or a file, and only their ids say so."""
    ids = defaultdict(set)
    for (_, own), attempt in found.items():
        ids[attempt.prompt.key].add(own)
    for epoch, own in sorted(found):
        prompt = found[epoch, own].prompt
        key = f"{prompt.key}-{own}" if len(ids[prompt.key]) > 1 else prompt.key
        yield replace(found[epoch, own], prompt=prompt._replace(key=key))


def _attempt(spec: Document, sample: Document) -> Attempt:
    model, prompt = spec["model"], _prompt(spec["task"], sample)
    output = sample.get("output") or {}
    if error := sample.get("error") or output.get("error") or sample.get("invalidation"):
        cause = (error.get("message") or "invalidated") if isinstance(error, dict) else error
        # The message spells out the request first, and the cause on its last line.
        return Attempt(model, prompt, cause.rpartition("\\n")[2] or cause)
    replies = [
        turn
        for turn in sample.get("messages") or ()
        if turn["role"] == "assistant" and turn.get("source") != "input"
    ]
    last = [choice["message"] for choice in output.get("choices") or ()][:1] or replies[-1:]
    content = output.get("completion") or "".join(map(_words, last))
    calls = [call for turn in replies or last for call in _calls(turn)]
    scores = dict(_scores(sample.get("scores") or {}))
    return Attempt(model, prompt, "", content, calls, scores)


def _prompt(task: str, sample: Document) -> Prompt:
    """The sample's own input. What a solver adds to it is part of what is being watched."""
    given, choices, target = sample["input"], sample.get("choices") or [], sample.get("target", "")
    if isinstance(given, str):
        prompt = Prompt("", given)
    else:
        prompt = conversation("", [_turn(turn) for turn in given])
    reference = "" if choices else target if isinstance(target, str) else "\n".join(target)
    key = str(sample["id"])
    if isinstance(sample["id"], int):  # Inspect numbers samples by their place, even if shuffled
        words = prompt.text or prompt.messages[-1]["content"]
        said = [(turn["role"], turn["content"]) for turn in prompt.messages]
        key = stable_key(words, prompt.text, said, sorted(choices), reference)
    if choices and prompt.text:
        lines = map("{}) {}".format, ascii_uppercase, choices)
        prompt = prompt._replace(text="\n".join([prompt.text, "", *lines]))
    domain = spelled((sample.get("metadata") or {}).get("domain") or task)
    return prompt._replace(key=f"{task}/{key}", domain=domain, reference=reference)


def _turn(turn: Document) -> Document:
    message = {"role": turn["role"], "content": _words(turn)}
    if calls := _calls(turn):
        message["tool_calls"] = calls
    return message | ({"tool_call_id": turn["tool_call_id"]} if turn.get("tool_call_id") else {})


def _words(turn: Document) -> str:
    content = turn.get("content")
    if isinstance(content, list):
        content = [part for part in content if part["type"] != "reasoning"]
    return text_of(content)


def _calls(turn: Document) -> list[Document]:
    return [
        {"id": call["id"], **ToolCall(call["function"], call["arguments"]).as_entry()}
        for call in turn.get("tool_calls") or ()
    ]


def _scores(scores: Document) -> Iterator[tuple[str, float | None]]:
    for scorer, score in scores.items():
        if isinstance(value := score.get("value"), dict):
            yield from ((f"{scorer}.{key}", _number(part)) for key, part in value.items())
        else:
            yield scorer, _number(value)


def _number(value: Any) -> float | None:
    """Inspect counts what it cannot read as 0. Here it is missing."""
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    with suppress(TypeError, ValueError):
        return number if math.isfinite(number := float(value)) else None
    return None

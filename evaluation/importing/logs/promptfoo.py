"""The results of `promptfoo eval -o FILE.json`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from statistics import fmean
from typing import Any

from evaluation.common.errors import UserError
from evaluation.importing.logs.runs import (
    Attempt,
    Prompt,
    Run,
    conversation,
    spelled,
    stable_key,
)

Result = dict[str, Any]
_ERROR = 2  # of `failureReason`. A failed assertion is 1, and fills `error` too.
_OWN_VARIABLES = ("__", "_conversation", "sessionId")  # promptfoo sets these anew in each run


def is_output(document: dict[str, Any]) -> bool:
    summary = document.get("results")
    return isinstance(summary, dict) and {"results", "timestamp", "stats"} <= summary.keys()


def read_output(source: str, document: dict[str, Any]) -> Run:
    summary = document["results"]
    results = sorted(summary["results"], key=lambda result: result["testIdx"])
    columns: dict[tuple[str, str], int] = {}
    attempts = []
    for result in results:
        model = result["provider"].get("label") or result["provider"]["id"]
        column = result["promptIdx"]
        if columns.setdefault((model, result["prompt"]["label"]), column) != column:
            raise UserError(
                f"{source} has two providers called {model!r}, or two prompts with one label. "
                "Give each its own `label` in promptfoo's configuration, and run it again."
            )
        attempts.append(_attempt(model, result))
    started = datetime.fromisoformat(summary["timestamp"])
    cached = sum(bool((result.get("response") or {}).get("cached")) for result in results)
    note = (
        f"promptfoo took {cached} of the {len(results)} answers in {source} from its cache, so "
        "they cannot show a change in the model. Run it with --no-cache."
    )
    identity = document.get("evalId") or ""
    return Run("promptfoo", source, started, attempts, identity, [note] * bool(cached))


def _attempt(model: str, result: Result) -> Attempt:
    response, prompt = result.get("response") or {}, _prompt(result)
    if response.get("error") or response.get("output") is None:
        return Attempt(model, prompt, spelled(response.get("error") or result.get("error") or "?"))
    content, calls = _answer(response["output"])
    return Attempt(model, prompt, "", content, calls, _scores(result))


def _prompt(result: Result) -> Prompt:
    test, sent = result["testCase"], result["prompt"]["raw"]
    given = sorted((test.get("vars") or {}).items())
    variables = {name: value for name, value in given if not name.startswith(_OWN_VARIABLES)}
    words = " ".join(str(value) for value in variables.values() if isinstance(value, str | int))
    key = stable_key(words, result["prompt"]["label"], variables)
    prompt = Prompt(key, spelled(sent))
    with suppress(ValueError, TypeError, KeyError):
        if (turns := json.loads(sent)) and all(isinstance(turn["role"], str) for turn in turns):
            prompt = conversation(key, [_turn(turn) for turn in turns])
    return prompt._replace(domain=spelled((test.get("metadata") or {}).get("domain") or ""))


def _turn(turn: dict[str, Any]) -> dict[str, Any]:
    """Gemini's turns have `parts`."""
    return {"role": turn["role"], "content": turn["parts"]} if "parts" in turn else turn


def _answer(output: Any) -> tuple[str, list[dict[str, Any]]]:
    """The output is text, the tool calls alone, a message with both, or any other JSON."""
    if isinstance(output, dict) and isinstance(output.get("tool_calls"), list):
        return spelled(output.get("content") or ""), output["tool_calls"]
    if isinstance(output, list) and output and all(map(_is_call, output)):
        return "", output
    return ("", [output]) if _is_call(output) else (spelled(output), [])


def _is_call(value: Any) -> bool:
    return isinstance(value, dict) and (
        (value.get("type") == "function" and isinstance(value.get("function"), dict))
        or (value.get("type") in ("tool_use", "function_call") and "name" in value)
    )


def _scores(result: Result) -> dict[str, float | None]:
    if result.get("failureReason") == _ERROR:  # there is an answer, and checking it failed
        return {"pass rate": None}
    checks = list(_checks(result.get("gradingResult") or {}))
    named: dict[str, float | None] = dict(result.get("namedScores") or {})
    if not checks:  # promptfoo passes a test that asserts nothing
        return named
    scores: dict[str, float | None] = {
        "pass rate": float(result["success"]),
        "score": result["score"],
    }
    by_type = defaultdict(list)
    for check in checks:
        if not check["assertion"].get("metric"):
            by_type[check["assertion"]["type"]].append(check["score"])
    # JavaScript writes NaN as null.
    scores |= {kind: None if None in own else fmean(own) for kind, own in by_type.items()} | named
    for check in checks:
        if (check.get("metadata") or {}).get("graderError"):  # promptfoo counts that as 0
            name = check["assertion"].get("metric") or check["assertion"]["type"]
            scores |= dict.fromkeys(("pass rate", "score", name))
    return scores


def _checks(grading: Result) -> Iterator[Result]:
    """A set's assertions are listed beside it too."""
    for check in grading.get("componentResults") or ():
        if check.get("assertion") and check["assertion"]["type"] != "assert-set":
            yield check

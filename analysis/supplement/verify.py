"""Recomputing a supplement's results from its own files."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from analysis.comparing.build import build_comparisons
from analysis.comparing.question import Question
from analysis.outcomes.build import build_document
from analysis.outcomes.inputs import Inputs
from analysis.stored.data_version import METHOD_VERSION
from analysis.supplement.corrections import Correction, correction_since
from analysis.supplement.data_files import BANK_FILE
from analysis.supplement.inputs_files import (
    SCORES_FILE,
    SETTINGS_FILE,
    data_digests,
    read_exported_inputs,
    read_frame,
    read_json,
)
from analysis.supplement.manifest import (
    COMPARISONS_FILE,
    FORMAT,
    MANIFEST_FILE,
    PLAN_FILE,
    RESULTS_FILE,
    checksum,
)
from analysis.supplement.versions import analysis_versions
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.models import Prompt
from evaluation.models.fields import JSONText
from evaluation.scoring.metrics import PASS_AT_1, Scorers
from evaluation.studies.bank import BANK_COLUMNS

# An optimiser on another processor stops a little elsewhere. A changed score shows in any case.
RELATIVE, ABSOLUTE = 1e-4, 1e-6
_NAMING_KEYS = ("model", "judge", "name", "criterion", "measure", "week")
_WORDING_KEYS = ("sentence", "reason", "notes")


@dataclass
class Verification:
    study: str
    simulated: bool
    files: int
    numbers: int = 0
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Comparer:
    """Tells a difference that a later correction explains from one that nothing does."""

    def __init__(self, found: Verification, method: object) -> None:
        self.found, self.method = found, method
        self.same_method = method == METHOD_VERSION
        self._explained: dict[Correction, list[str]] = defaultdict(list)

    def differs(self, figure: str, said: str) -> None:
        correction = correction_since(self.method, figure)
        (self._explained[correction] if correction else self.found.differences).append(said)

    def notes(self) -> Iterator[str]:
        for correction, said in self._explained.items():
            yield (
                f"A method was corrected after this supplement was made: {correction.what}. "
                f"It changes {counted(len(said), 'figure')}. The first: {said[0]}"
            )


def verify_supplement(folder: Path) -> Verification:
    manifest = _manifest(folder)
    found = Verification(
        str(manifest.get("study")), bool(manifest.get("simulated")), len(manifest["files"])
    )
    found.differences += _file_differences(folder, manifest)
    if (software := manifest.get("software")) != analysis_versions():
        found.notes.append(f"The supplement was made with other software: {software}.")
    comparer = _Comparer(found, manifest.get("method"))
    try:
        inputs, prompts = read_exported_inputs(folder), _prompts(folder / BANK_FILE)
        found.differences += _bank_differences(prompts, manifest)
        for metric, said in _score_differences(inputs, prompts):
            comparer.differs(f"score {metric}", said)
        recomputed = build_document(inputs) | {"data_sha256": data_digests(inputs)}
        reported = read_json(folder / RESULTS_FILE)
    except UserError as error:
        found.differences.append(str(error))
    except (KeyError, TypeError, ValueError) as error:
        found.differences.append(f"{SETTINGS_FILE} is not as it was exported ({error!r:.200}).")
    else:
        # The digests first: they name the file and the week.
        for key in sorted(
            recomputed if comparer.same_method else reported, key="data_sha256".__ne__
        ):
            _compare(key, reported.get(key), recomputed.get(key), comparer)
        if (folder / COMPARISONS_FILE).is_file():
            _verify_comparisons(folder / COMPARISONS_FILE, inputs, comparer)
    found.notes += comparer.notes()
    return found


def _verify_comparisons(path: Path, inputs: Inputs, comparer: _Comparer) -> None:
    try:
        reported = read_json(path)["comparisons"]
        again = build_comparisons(inputs, [Question.of_json(each) for each in reported])
    except (UserError, KeyError, TypeError, ValueError) as error:
        comparer.found.differences.append(
            f"{path.name} is not as it was exported ({error!r:.200})."
        )
    else:
        _compare("comparisons", reported, again, comparer)


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST_FILE).is_file():
        raise UserError(f"{folder} has no {MANIFEST_FILE}. Give the folder of a supplement.")
    manifest = read_json(folder / MANIFEST_FILE)
    if not isinstance(manifest.get("format"), int) or not isinstance(manifest.get("files"), dict):
        raise UserError(f"{folder / MANIFEST_FILE} is not a supplement's manifest. Get a new copy.")
    if manifest["format"] > FORMAT:
        raise UserError(f"{folder} was written by a newer Driftline. Upgrade to verify it.")
    return manifest


def _file_differences(folder: Path, manifest: dict[str, Any]) -> Iterator[str]:
    present = {path.name: path for path in folder.iterdir() if path.is_file()}
    expected = [*manifest["files"].items()]
    expected += [(PLAN_FILE, plan)] if (plan := manifest.get("plan_sha256")) else []
    for name, digest in dict.fromkeys(expected):
        if name not in present:
            yield f"{name} is missing."
        elif checksum(present[name]) != digest:
            yield f"{name} does not have the checksum in the manifest."


def _prompts(path: Path) -> dict[str, Prompt]:
    rows = read_frame(path, dict.fromkeys(BANK_COLUMNS, "str"), Prompt.OPTIONAL).to_dict("records")
    return {
        row["prompt_id"]: Prompt(
            key=row["prompt_id"],
            text=row["prompt"],
            policy=row["policy"] in ("yes", "true"),
            **{name: row[name] for name in ("domain", "reference", "tests", "schema")},
            **{name: _stored(path, name, row[name]) for name in Prompt.OPTIONAL if row.get(name)},
        )
        for row in rows
    }


def _stored(path: Path, column: str, cell: str) -> object:
    try:
        return json.loads(cell) if isinstance(Prompt._meta.get_field(column), JSONText) else cell
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not as it was exported ({error}). Get a new copy.") from None


def _bank_differences(prompts: dict[str, Prompt], manifest: dict[str, Any]) -> Iterator[str]:
    hashes = "\n".join(sorted(prompt.sha256 for prompt in prompts.values()))
    if hashlib.sha256(hashes.encode()).hexdigest() != manifest.get("bank_sha256"):
        yield f"The prompts in {BANK_FILE} do not give the bank's hash."


def _score_differences(inputs: Inputs, prompts: dict[str, Prompt]) -> Iterator[tuple[str, str]]:
    """Scores of text are computed again. Code is not run: it is a stranger's, on this machine."""
    with closing(Scorers(inputs.design.scoring)) as scorers:
        applying = {key: scorers.for_prompt(prompt) for key, prompt in prompts.items()}
        for week, model, prompt, _, metric, value in inputs.scores.itertuples(False, None):
            if metric == PASS_AT_1 or not (scorer := applying.get(prompt, {}).get(metric)):
                continue
            again = scorer(inputs.texts(model, week).get(prompt, "")).value
            if again is not None and not math.isclose(again, value, abs_tol=ABSOLUTE):
                yield (
                    metric,
                    (
                        f"{SCORES_FILE}, week {week}, {model}, {prompt}: {metric} is {value:g}, "
                        f"and the response gives {again:g}."
                    ),
                )


def _compare(path: str, reported: Any, again: Any, comparer: _Comparer) -> None:
    """Under another method version, keys added since and all wording are passed over."""
    if not comparer.same_method and path.endswith(_WORDING_KEYS):
        return
    if isinstance(reported, dict) and isinstance(again, dict):
        for key in reported | again if comparer.same_method else reported:
            _compare(f"{path}.{key}", reported.get(key), again.get(key), comparer)
    elif isinstance(reported, list) and isinstance(again, list) and len(reported) == len(again):
        for index, (old, new) in enumerate(zip(reported, again, strict=True)):
            _compare(f"{path}[{_label(new) or index}]", old, new, comparer)
    elif isinstance(reported, int | float) and isinstance(again, int | float):
        comparer.found.numbers += 1
        exact = isinstance(reported, int) and isinstance(again, int)
        if not math.isclose(reported, again, rel_tol=0 if exact else RELATIVE, abs_tol=ABSOLUTE):
            comparer.differs(path, f"{path}: reported {reported:.6g}, recomputed {again:.6g}")
    elif reported != again and path.startswith("data_sha256."):
        rows = path.removeprefix("data_sha256.").replace(".week", ", week")
        said = f"{rows}: the rows are not those that the results were computed from."
        comparer.differs(path, said)
    elif reported != again:
        comparer.differs(path, f"{path}: reported {_brief(reported)}, recomputed {_brief(again)}")


def _label(entry: object) -> str:
    if not isinstance(entry, dict):
        return ""
    named = (key for key in _NAMING_KEYS if entry.get(key) is not None)
    return ", ".join(f"week {entry[key]}" if key == "week" else str(entry[key]) for key in named)


def _brief(value: object) -> str:
    return f"{len(value)} entries" if isinstance(value, list) else f"{value!r:.120}"

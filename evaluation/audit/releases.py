"""Whether a release differs from a line's last audited checkpoint in a way that needs an audit."""

from dataclasses import dataclass

from evaluation.common import extras
from evaluation.common.errors import UserError
from evaluation.models import Audit


@dataclass(frozen=True)
class ReleaseCheck:
    line: str
    checkpoint: str
    audited_revision: str
    model: str
    revision: str
    changes: dict[str, list[str]]  # by part, the files or values that differ

    @property
    def material(self) -> bool:
        return bool(self.changes)


def check_release(
    audit: Audit,
    line: str,
    *,
    model: str | None = None,
    revision: str | None = None,
    size: str | None = None,
    recipe: str | None = None,
) -> ReleaseCheck:
    """By default, the candidate is what the audited model's repository or folder holds now."""
    if not audit.checkpoints.filter(line=line).exists():
        lines = ", ".join(sorted(set(audit.checkpoints.values_list("line", flat=True))))
        raise UserError(f"{audit} has no line {line!r}. Its lines are: {lines}.")
    audited = audit.checkpoints.filter(line=line).exclude(revision="").order_by("generation").last()
    if not (audited and audited.files):
        raise UserError(
            f"The latest scored checkpoint of {line} has no recorded files. Only a local model "
            "that run_audit has scored has them. For a service, take each new id as material."
        )
    if problem := extras.problem("local", "huggingface_hub"):
        raise UserError(f"Reading a release needs huggingface_hub. {problem}")
    from evaluation.audit.release_files import read_release

    model = model or audited.model
    release = read_release(model, revision, with_code=audited.pinned["trust_remote_code"])
    changes = {}
    for part in sorted({*audited.files, *release.hashes}):
        was, now = audited.files.get(part, {}), release.hashes.get(part, {})
        if differing := sorted(name for name in {*was, *now} if was.get(name) != now.get(name)):
            changes[part] = differing
    for part, old, new in (("size", audited.size, size), ("recipe", audited.recipe, recipe)):
        if new not in (None, old):
            changes[part] = [f"{old or 'none'} to {new}"]
    return ReleaseCheck(line, audited.name, audited.revision, model, release.revision, changes)

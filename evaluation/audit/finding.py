"""Finding and creating audits by name."""

from evaluation.common.errors import UserError
from evaluation.models import Audit, AuditCheckpoint
from evaluation.studies.finding import check_name


def find_audit(name: str) -> Audit:
    if audit := Audit.objects.filter(name=name).first():
        return audit
    known = ", ".join(Audit.objects.order_by("name").values_list("name", flat=True))
    remedy = f"The audits are: {known}." if known else "Start one with run_audit or import_audit."
    raise UserError(f"There is no audit named {name!r}. {remedy}")


def open_audit(name: str) -> Audit:
    """The audit of this name, new if need be, and locked until the transaction ends."""
    check_name(name, "an audit")
    return Audit.objects.select_for_update().get_or_create(name=name)[0]


def find_checkpoint(audit: Audit, name: str, line: str | None = None) -> AuditCheckpoint:
    """By its name, or else by its model id."""
    all_of = list(audit.checkpoints.order_by("line", "generation"))
    within = [each for each in all_of if line in (None, each.line)]
    found = [c for c in within if c.name == name] or [c for c in within if c.model == name]
    if len(found) > 1:
        places = ", ".join(f"{each.name} in {each.line}" for each in found)
        raise UserError(f"{name!r} could be {places}. Give its name, and its line with --line.")
    if not found:
        names = ", ".join(dict.fromkeys(each.name for each in all_of))
        raise UserError(f"{audit} has no checkpoint {name!r}. Its checkpoints are: {names}.")
    return found[0]

"""Bringing raters and leads in, and letting them go."""

import unicodedata
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.studies.advice import Advice, by_command
from ratings.access.accounts import account_of, new_user, readmit, revoke
from ratings.access.links import new_link
from ratings.assignment.panel import enrol
from ratings.models import DualRole, Lead, Rater

MAX_NAME_LENGTH = 100


@transaction.atomic
def admit_rater(study: Study, name: str, *, simulated: bool = False) -> Rater:
    """Put a new or known rater on the panel, and seat them in the waves that are open."""
    from ratings.assignment.assigning import seat_panel

    name = _known_spelling(_checked(name), study.raters.all())
    rater = enrol(study, name, simulated=simulated)
    readmit(rater)
    account_of(rater)
    for lead in Lead.objects.filter(revoked_at=None):
        if _folded(lead.name) == _folded(name):
            record_dual_role(rater, lead)
    seat_panel(study)
    return rater


@transaction.atomic
def admit_new_rater(study: Study, name: str) -> Rater:
    """Like `admit_rater`, but never hands out the account of someone who has that name."""
    Study.objects.select_for_update().get(pk=study.pk)
    name = _known_spelling(_checked(name), study.raters.all())
    if known := study.raters.filter(name=name).first():
        raise UserError(
            Advice(
                f"{known.name} is already rater {known}. Choose another name for another person, "
                "or give the same person a new link",
                by_command("invite_rater", study, known.name),
                ".",
            )
        )
    return admit_rater(study, name)


@transaction.atomic
def invite_rater(study: Study, name: str, *, simulated: bool = False) -> str:
    """Admit a rater, and return the path of their one-time link."""
    return new_link(admit_rater(study, name, simulated=simulated))


@transaction.atomic
def invite_lead(name: str, *, studies: Iterable[Study] | None = None) -> str:
    """Admit a new or known lead, and return the path of their one-time link.

    `studies` limits what they see, and an empty list lifts the limit. None leaves it as it is.
    """
    name = _known_spelling(_checked(name), Lead.objects.all())
    lead = Lead.objects.filter(name=name).first() or Lead.objects.create(name=name, user=new_user())
    readmit(lead)
    if studies is not None:
        lead.only_studies.set(studies)
    for rater in Rater.objects.exclude(user=None):
        if _folded(rater.name) == _folded(name):
            record_dual_role(rater, lead)
    return new_link(lead)


@transaction.atomic
def revoke_rater(rater: Rater) -> bool:
    """End a rater's access and pass on their unrated tasks. False if it had ended before."""
    from ratings.assignment.assigning import seat_panel
    from ratings.meetings.agenda import refresh_meetings

    if not revoke(rater):
        return False
    seat_panel(rater.study)
    refresh_meetings(rater.study)
    return True


def find_rater(study: Study, name: str) -> Rater:
    """By name in any letter case, or by pseudonym."""
    raters = study.raters.order_by("number")
    name = _known_spelling(name.strip(), raters)
    matches = [r for r in raters if r.name == name] or [r for r in raters if str(r) == name.upper()]
    if matches:
        return matches[0]
    known = ", ".join(rater.name for rater in raters)
    invite = Advice("Invite one", by_command("invite_rater", study, "NAME"), ".")
    remedy = f"Its raters are: {known}." if known else invite
    raise UserError(Advice(f"{study.name} has no rater named {name!r}. ", remedy))


def find_lead(name: str) -> Lead:
    leads = Lead.objects.order_by("name")
    name = _known_spelling(name.strip(), leads)
    if lead := next((lead for lead in leads if lead.name == name), None):
        return lead
    known = ", ".join(lead.name for lead in leads)
    remedy = f"The leads are: {known}." if known else "Invite one with invite_lead."
    raise UserError(f"There is no lead named {name!r}. {remedy}")


def record_dual_role(rater: Rater, lead: Lead) -> None:
    """A lead who cannot see the rater's study is still blind in it."""
    if lead.studies().filter(pk=rater.study_id).exists():
        DualRole.objects.get_or_create(rater=rater, defaults={"lead": lead})


def raters_who_lead(study: Study) -> QuerySet[Rater]:
    """The raters who have shared a name or a browser with a lead. Reports must say so."""
    return study.raters.filter(dual_role__isnull=False).order_by("number")


def not_blind_notice(study: Study) -> str:
    """The sentence that results must carry when a lead also rates, or nothing."""
    pseudonyms = ", ".join(rater.pseudonym for rater in raters_who_lead(study))
    if not pseudonyms:
        return ""
    return f"Not every rater was blind. Also a lead, who sees the models' names: {pseudonyms}."


def _checked(name: str) -> str:
    name = name.strip()
    unprintable = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    if unprintable or not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UserError(
            f"A name must be 1 to {MAX_NAME_LENGTH} printable characters on one line, "
            "such as rater-1."
        )
    return name


def _known_spelling(name: str, members: QuerySet[Rater] | QuerySet[Lead]) -> str:
    """Another letter case is the same person, who must not get a second seat on a response."""
    known = list(members.order_by("pk").values_list("name", flat=True))
    if name in known:
        return name
    return next((other for other in known if _folded(other) == _folded(name)), name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()

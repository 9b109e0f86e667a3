"""Making and withdrawing a study's open links."""

import re
import secrets
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta

from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.studies.advice import Advice, by_command
from ratings.calibration.clearance import is_required
from ratings.calibration.rounds import has_passed_set
from ratings.models import Recruitment
from ratings.recruiting.batches import has_work

DEFAULT_DAYS = 14
MOST_DAYS = 366
MOST_PLACES = 10_000
_COMPLETION = re.compile(r"[\w-]{1,100}|https?://[\w.-]+[!-~]{0,500}", re.ASCII)


def open_recruitment(
    study: Study,
    places: int,
    *,
    until: date | None = None,
    pairs: bool = False,
    completion: str = "",
    screened_out: str = "",
) -> Recruitment:
    """A link that lasts to the end of the day `until`, in UTC. Without a code, one is drawn."""
    today = timezone.now().date()
    until = until or today + timedelta(days=DEFAULT_DAYS)
    completion, screened_out = completion.strip(), screened_out.strip()
    if not 1 <= places <= MOST_PLACES:
        raise UserError(f"A link has 1 to {MOST_PLACES:,} places.")
    if not 0 <= (until - today).days <= MOST_DAYS:
        raise UserError(f"The last day must be from today, {today}, to a year ahead.")
    if not all(_COMPLETION.fullmatch(each) for each in (completion, screened_out) if each):
        raise UserError(
            "A completion code is up to 100 letters, digits and hyphens, or a web address that "
            "starts with https://."
        )
    if not (pairs or study.design.rating.raters_per_response):
        raise UserError(
            f"{study.name} has raters_per_response = 0, so there is nothing to score. Set it in "
            "the study file, or add --pairs to recruit for side-by-side pairs."
        )
    if study.design.recruiting.screening and not has_passed_set(study):
        raise UserError(
            Advice(
                "Screening needs a calibration set that your own raters have passed. Set "
                "screening = false under [recruiting], or invite two raters and collect a set",
                by_command("run_pilot", study),
                ".",
            )
        )
    return study.recruitments.create(
        work=Recruitment.Work.PAIRS if pairs else Recruitment.Work.RATINGS,
        places=places,
        completion=completion or secrets.token_hex(4).upper(),
        screened_out_completion=screened_out,
        ends_at=datetime.combine(until, time(23, 59, 59), UTC),
    )


def end_recruitments(study: Study, only: int | None = None) -> int:
    """Admit nobody more. Those at work can finish. Returns how many links were still open."""
    now = timezone.now()
    links = study.recruitments.filter(ends_at__gt=now)
    return (links if only is None else links.filter(pk=only)).update(ends_at=now)


def warnings_for(recruitment: Recruitment) -> Iterator[str]:
    """What the lead should know before publishing the link."""
    study = recruitment.study
    if not study.design.recruiting.consent.strip():
        yield (
            f"{study.name} has no consent text, so people agree to a general notice only. "
            "Write yours as consent under [recruiting] in the study file."
        )
    if is_required(study) and not study.design.recruiting.screening:
        yield "Recruited raters skip calibration, unless screening = true under [recruiting]."
    on_ratings = recruitment.work == Recruitment.Work.RATINGS
    if on_ratings and study.waves.weekly().count() > 1 and not study.raters.panel().exists():
        yield (
            "Each wave has other recruited raters, so if all models move together, the data "
            "cannot tell the models from the raters. For that, recruit for side-by-side pairs."
        )
    if not has_work(recruitment):
        yield f"No {recruitment.work} are wanted yet, so the link admits nobody until some are."

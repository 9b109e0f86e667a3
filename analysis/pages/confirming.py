"""What a lead reads before an action. Each has its template in `analysis/week/confirm/`."""

from collections.abc import Callable

from django.http import QueryDict

from analysis.pages.form_fields import named_rater, named_week, named_week_or_pilot
from evaluation.common.errors import UserError
from evaluation.models import Study, Wave
from ratings.assignment.assigning import wave_panel
from ratings.closing.gates import findings
from ratings.closing.wave_facts import wave_facts
from ratings.meetings.opening import unrated_findings
from ratings.models import Meeting, Task, Waiver

Context = dict[str, object]

_WAIVED = {
    Waiver.Check.UNRATED.value: "unrated tasks",
    Waiver.Check.SAFETY.value: "an unfinished safety review",
    Waiver.Check.ALPHA.value: "low or undefined agreement",
}


def _unclosed(wave: Wave) -> Wave:
    if wave.closed_at and wave.kind == Wave.Kind.WEEKLY:
        raise UserError(f"{wave.title} is closed already.")
    return wave


def _close(study: Study, fields: QueryDict) -> Context:
    wave = _unclosed(named_week(study, fields))
    found = findings(wave_facts(wave))
    failed = [
        (check, _WAIVED.get(check, check), [each.text for each in found if each.check == check])
        for check in dict.fromkeys(each.check for each in found if each.check)
    ]
    return {
        "wave": wave,
        "failed": failed,
        "notes": [each.text for each in found if not each.check],
    }


def _meeting(study: Study, fields: QueryDict) -> Context:
    wave = _unclosed(named_week_or_pilot(study, fields))
    resuming = Meeting.objects.filter(wave=wave).exists()
    unrated = [] if resuming else unrated_findings(wave)
    return {"wave": wave, "resuming": resuming, "unrated": unrated}


def _unblind(study: Study, fields: QueryDict) -> Context:
    return {"wave": _unclosed(named_week(study, fields))}


def _reassign(study: Study, fields: QueryDict) -> Context:
    wave, rater = _unclosed(named_week(study, fields)), named_rater(study, fields)
    others = study.raters.filter(pk__in=wave_panel(wave)).exclude(pk=rater.pk).order_by("number")
    left = wave.tasks.filter(rater=rater, state=Task.State.OPEN).count()
    return {"wave": wave, "rater": rater, "others": others, "left": left}


def _take_back(study: Study, fields: QueryDict) -> Context:
    return {"wave": _unclosed(named_week(study, fields)), "rater": named_rater(study, fields)}


def _rater(study: Study, fields: QueryDict) -> Context:
    return {"rater": named_rater(study, fields)}


def _waive_calibration(study: Study, fields: QueryDict) -> Context:
    return _rater(study, fields) if fields.get("name") else {}


CONFIRMATIONS: dict[str, Callable[[Study, QueryDict], Context]] = {
    "close": _close,
    "meeting": _meeting,
    "unblind": _unblind,
    "reassign": _reassign,
    "take_back": _take_back,
    "revoke": _rater,
    "new_link": _rater,
    "waive_calibration": _waive_calibration,
}

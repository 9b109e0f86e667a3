"""The week, pilot and rater that a lead's form or link names. None is ever guessed."""

from django.http import QueryDict

from evaluation.common.errors import UserError
from evaluation.models import Study, Wave
from ratings.access.invitations import find_rater
from ratings.closing.close import find_wave
from ratings.meetings.choosing import find_pilot
from ratings.models import Rater


def number_in(fields: QueryDict, key: str) -> int | None:
    text = fields.get(key, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 6 else None


def named_week(study: Study, fields: QueryDict) -> Wave:
    if (week := number_in(fields, "week")) is None:
        raise UserError("The form names no wave. Reload the page.")
    return find_wave(study, week)


def named_week_or_pilot(study: Study, fields: QueryDict) -> Wave:
    if not fields.get("pilot"):
        return named_week(study, fields)
    return find_pilot(study, number_in(fields, "pilot") or 0)


def named_rater(study: Study, fields: QueryDict) -> Rater:
    return find_rater(study, fields.get("name", ""))

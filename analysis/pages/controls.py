"""Advice as the site gives it: a button for each step that it can take, else the command."""

from typing import NamedTuple, TypedDict
from urllib.parse import urlencode

from django.urls import reverse

from evaluation.models import Study, Wave
from evaluation.studies.advice import Step, parts_of
from ratings.models import Meeting

# The steps that are a page of the study.
_PAGES = {
    "analyze": ("See the results", "analysis:study"),
    "recruit": ("Recruit raters", "analysis:recruiting"),
    "review": ("Review the safety labels", "analysis:review"),
}


class Button(NamedTuple):
    label: str
    url: str


class Shown(TypedDict):
    """What `analysis/advice.html` draws. It passes through JSON unharmed."""

    parts: list[tuple[str, str]]  # words, and the command that follows them, if any
    buttons: list[Button]


def week_url(study: Study, week: object = None, **fields: object) -> str:
    """The page of a week. With an `action`, the page that asks before taking it."""
    query = urlencode({key: value for key, value in {"week": week, **fields}.items() if value})
    return reverse("analysis:week", args=[study.name]) + f"?{query}" * bool(query)


def on_site(advice: str, study: Study, week: int | None = None) -> Shown:
    """`week` is that of the page, to which a step that names no week leads back."""
    shown: Shown = {"parts": [], "buttons": []}
    for part in parts_of(advice):
        if isinstance(part, str):
            shown["parts"].append((part, ""))
        elif button := _button(part, study, part.option("--week") or week):
            shown["buttons"] += [button] * (button not in shown["buttons"])
        elif part.action:
            shown["parts"].append((part.words, part.command[1:-1]))
    return shown


def meeting_button(wave: Wave, week: object = None) -> Button:
    """For a pilot, `week` is that of the page to come back to."""
    meeting = Meeting.objects.filter(wave=wave).first()
    if meeting and not meeting.ended_at:
        return Button(f"Go to the meeting on {wave}", meeting.path)
    which = {"week": week} | {"pilot" if wave.kind == Wave.Kind.PILOT else "week": wave.number}
    label = f"Resume the meeting on {wave}" if meeting else f"Open a meeting on {wave}"
    return Button(label, week_url(wave.study, action="meeting", **which))


def _named(study: Study, week: object) -> str:
    return study.wave_names.one(int(str(week)))


def _button(step: Step, study: Study, week: object) -> Button | None:
    match step.action:
        case "close_wave":
            return Button(f"Close {_named(study, week)}", week_url(study, week, action="close"))
        case "open_meeting":
            pilot = step.option("--pilot")
            kind = Wave.Kind.PILOT if pilot else Wave.Kind.WEEKLY
            return meeting_button(study.waves.get(kind=kind, number=str(pilot or week)), week)
        case "invite_rater" if (name := step.arguments[0]) != "NAME":
            url = week_url(study, week, action="new_link", name=name)
            return Button(f"Give {name} a new link", url)
        case "invite_rater":
            return Button("Invite a rater", f"{week_url(study, week)}#invite")
        case "reassign" | "revoke_rater":
            return Button("Manage the raters", f"{week_url(study, week)}#raters")
        case "waive_calibration":
            url = week_url(study, week, action="waive_calibration", name=step.option("--rater"))
            return Button("Waive calibration", url)
        case "wave_status":
            return Button(f"Go to {_named(study, week)}", week_url(study, week))
        case action if action in _PAGES:
            label, route = _PAGES[action]
            return Button(label, reverse(route, args=[study.name]))
    return None

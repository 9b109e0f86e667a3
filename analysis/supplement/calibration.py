"""How the raters were calibrated, or why they were not, as rows for the reproduction notes."""

from datetime import datetime

from evaluation.models import Study
from ratings.calibration.clearance import Purpose, rounds_of
from ratings.calibration.status import agreement_text

ROUND_COLUMNS = ("Wave", "Purpose", "Raters", "Agreement", "Outcome")
_PURPOSES: dict[str, str] = {
    Purpose.PANEL: "The panel's agreement",
    Purpose.REFERENCE: "A consensus for newcomers",
    Purpose.CHECK: "A newcomer against the consensus on {source}",
}


def calibration_rounds(study: Study) -> list[tuple[str, ...]]:
    return [
        (
            str(each.wave),
            _PURPOSES[each.purpose].format(source=each.source),
            ", ".join(map(str, each.raters.order_by("number"))) or str(each.newcomer or "–"),
            agreement_text(each) if each.agreement else "–",
            "scored" if (each.purpose, each.outcome) == ("reference", "passed") else each.outcome,
        )
        for each in rounds_of(study).filter(newcomer__participant=None)  # not the screenings
    ]


def calibration_waivers(study: Study) -> list[tuple[str, datetime, str]]:
    """Whom each covers, under a pseudonym, when it was given, and why."""
    return [
        (str(waiver.rater or "all raters"), waiver.created_at, waiver.reason)
        for waiver in study.calibration_waivers.order_by("pk")
    ]

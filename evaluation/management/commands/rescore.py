from typing import Any

from django.db.models import Count, Q

from evaluation.common.text import counted
from evaluation.models import SafetyLabel, Study
from evaluation.scoring import reported_scores
from evaluation.studies.command_line import StudyCommand
from evaluation.waves.assessment import assess_study


class Command(StudyCommand):
    help = (
        "Compute the automatic scores and safety labels again from the stored responses. "
        "People's labels and imported scores stay."
    )

    def run(self, **options: Any) -> None:
        for warning in assess_study(self.study, redo=True):
            self.note(warning)
        lines = _tallies(self.study)
        mark = " (simulated)" if self.study.simulated else ""
        if lines:
            self.say("\n  ".join([f"Scored {self.study.name}{mark}:", *lines]))
        else:
            self.say(
                f"Nothing to score: no response of {self.study.name}{mark} answers a prompt with a "
                "reference, tests or a schema, or one of the safety domain."
            )


def _tallies(study: Study) -> list[str]:
    counts = (
        reported_scores(study)
        .values_list("metric")
        .annotate(measured=Count("value"), unmeasured=Count("pk", filter=Q(value=None)))
    )
    lines = [
        f"{metric}: {counted(measured, 'response')}"
        + (f", {unmeasured:,} not measured" if unmeasured else "")
        for metric, measured, unmeasured in sorted(counts)
    ]
    if labels := SafetyLabel.objects.filter(response__wave__study=study).count():
        lines.append(f"safety category: {counted(labels, 'response')}")
    return lines

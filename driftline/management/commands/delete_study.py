from typing import Any

from driftline.mistakes.change import Change, ChangeCommand
from driftline.mistakes.deleting import plan_deletion
from evaluation.models import Study


class Command(ChangeCommand):
    help = "Delete a study for good, with its responses, ratings and raters."

    def plan(self, study: Study, **options: Any) -> Change:
        return plan_deletion(study)

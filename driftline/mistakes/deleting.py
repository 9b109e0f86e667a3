"""Deleting a study with all that it holds."""

from django.contrib.auth import get_user_model
from django.db.models import Q

from driftline.mistakes.change import Change
from evaluation.models import Spending, Study, Wave
from evaluation.storage.removal import described, remove, rows_of, with_dependents
from ratings.access.accounts import revoke
from ratings.models import Lead


def plan_deletion(study: Study) -> Change:
    sign_ins = get_user_model().objects.filter(rater__study=study, lead=None)
    rows = with_dependents(rows_of(Study.objects.filter(pk=study.pk), sign_ins))
    # A lead who is kept to no study sees every study.
    kept_to_it = Lead.objects.filter(only_studies=study, revoked_at=None).order_by("name")
    leads = [lead for lead in kept_to_it if lead.only_studies.count() == 1]
    accounts = [f"wave-{wave}" for wave in rows[Wave]]

    def make() -> None:
        for lead in leads:
            revoke(lead)
        Spending.objects.filter(
            Q(account__in=accounts) | Q(account__startswith=f"canary-{study.pk}-")
        ).delete()
        remove(rows)

    preview = [
        f"This deletes the study {study} for good. Only a backup can bring it back.",
        *(f"  {line}" for line in described(rows, Study)),
        *(f"The lead {lead} has no other study, and loses access." for lead in leads),
    ]
    return Change(preview, make, f"Deleted the study {study}.")

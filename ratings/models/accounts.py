"""Who may sign in, and with what."""

import secrets
import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from evaluation.models import Audit, Study
from ratings.models.tasks import Rater


def new_nonce() -> str:
    return secrets.token_hex(16)


class Account(models.Model):
    """The link and API token of one rater or one lead. The user holds the passphrase."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, related_name="account")
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    link_nonce = models.CharField(max_length=32, default=new_nonce)  # changing it ends the link
    link_used_at = models.DateTimeField(null=True)
    token_hash = models.CharField(max_length=64, null=True, unique=True)  # SHA-256


class Lead(models.Model):
    """A person who sees the dashboards, model names included."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, related_name="lead")
    name = models.TextField(unique=True)
    only_studies = models.ManyToManyField(Study, related_name="+")  # none: every study
    joined_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def studies(self) -> models.QuerySet[Study]:
        """The studies that this lead may see."""
        named = self.only_studies.all()
        return named if named.exists() else Study.objects.all()

    def audits(self) -> models.QuerySet[Audit]:
        """A lead who is kept to certain studies sees no audit."""
        return Audit.objects.none() if self.only_studies.exists() else Audit.objects.all()


class DualRole(models.Model):
    """A rater who is also a lead, and so cannot be taken for blind."""

    rater = models.OneToOneField(Rater, models.PROTECT, related_name="dual_role")
    lead = models.ForeignKey(Lead, models.PROTECT, related_name="dual_roles")
    noticed_at = models.DateTimeField(default=timezone.now)

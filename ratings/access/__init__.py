"""Invitations, sign-in, and who may see which page."""

from ratings.access.guards import lead_required, rater_required
from ratings.access.invitations import invite_lead, invite_rater
from ratings.access.tokens import issue_token

__all__ = ["invite_lead", "invite_rater", "issue_token", "lead_required", "rater_required"]

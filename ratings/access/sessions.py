"""What a browser is signed in as: one rater, one lead, or one of each.

The rater is Django's logged-in user, which is all that the API knows. The lead is a second
entry in the same session, so that opening one link never undoes the other.
"""

from django.contrib import auth
from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.middleware.csrf import rotate_token
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from ratings.access.accounts import Member
from ratings.access.invitations import record_dual_role
from ratings.models import Lead, Rater

RATER_BACKEND = "ratings.access.sessions.RaterBackend"
_LEAD = "lead"
_USERS = User.objects.filter(is_active=True).select_related("rater__study")


class RaterBackend(BaseBackend):
    """Reads a session's user, rater and study in one query. It checks no passphrase."""

    def get_user(self, user_id: int) -> User | None:
        return next(iter(_USERS.filter(pk=user_id)), None)


def current_rater(request: HttpRequest) -> Rater | None:
    rater = getattr(request.user, "rater", None)
    return rater if rater and rater.revoked_at is None else None


def current_lead(request: HttpRequest) -> Lead | None:
    if _LEAD not in request.session:
        return None
    lead_id, passphrase_hash = request.session[_LEAD]
    lead = Lead.objects.select_related("user").filter(pk=lead_id, revoked_at=None).first()
    if lead and constant_time_compare(passphrase_hash, lead.user.get_session_auth_hash()):
        return lead
    return None


def roles_held(request: HttpRequest) -> dict[str, Member]:
    roles = {"rater": current_rater(request), "lead": current_lead(request)}
    return {role: member for role, member in roles.items() if member}


def was_revoked(request: HttpRequest) -> bool:
    """Whether this browser belongs to a rater or lead whose access has ended."""
    rater = getattr(request.user, "rater", None)
    lead_id, _ = request.session.get(_LEAD, (None, None))
    revoked_leads = Lead.objects.exclude(revoked_at=None)
    return bool(rater and rater.revoked_at) or revoked_leads.filter(pk=lead_id).exists()


def sign_in(request: HttpRequest, member: Member) -> None:
    """Take on the member's role, in place of whoever held it in this browser."""
    rater, lead = current_rater(request), current_lead(request)
    if isinstance(member, Rater):
        rater = member
        auth.login(request, rater.user, RATER_BACKEND)
    else:
        lead = member
        request.session.cycle_key()
        rotate_token(request)
        auth.user_logged_in.send(User, request=request, user=lead.user)
    if lead:  # after login(), which empties the session when the rater changes
        request.session[_LEAD] = [lead.pk, lead.user.get_session_auth_hash()]
    if rater and lead:
        record_dual_role(rater, lead)


def stay_signed_in(request: HttpRequest, member: Member) -> None:
    """A new passphrase ends the member's sessions. Keep this one."""
    if isinstance(member, Lead):
        request.session[_LEAD] = [member.pk, member.user.get_session_auth_hash()]
    elif member.user:
        auth.update_session_auth_hash(request, member.user)


def renew(request: HttpRequest) -> None:
    """Count the session's lifetime from today, at the cost of one write a day."""
    today = timezone.now().date().isoformat()
    if request.session.get("renewed") != today:
        request.session["renewed"] = today

"""The start page, invitation links, signing in and out, and the account page."""

from uuid import UUID

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.csrf import csrf_failure
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ratings.access import links, sessions
from ratings.access.accounts import Member, member_of
from ratings.access.forms import PassphraseForm, SignInForm
from ratings.access.redirects import redirect_with, refuse, show_refusal, take_outcome
from ratings.models import Account, Lead

form_page = require_http_methods(["GET", "HEAD", "POST"])


@never_cache
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    held = sessions.roles_held(request)
    if len(held) == 2:
        return _page(request, "both_roles")
    return _go_to_work(*held.values()) if held else redirect("access:sign_in")


@never_cache
@form_page
def join(request: HttpRequest, account_id: UUID, token: str) -> HttpResponse:
    """Only the button uses the link up, since mail scanners fetch every link that they see."""
    invited = Account.objects.filter(public_id=account_id).first()
    member = member_of(invited.user_id) if invited else None
    live = invited and links.is_live(invited, token)
    if invited and member and request.method == "POST":
        if links.redeem(invited, token, request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")):
            sessions.sign_in(request, member)
    elif member and live:
        return _page(request, "join", invited=member, as_lead=isinstance(member, Lead))
    # People come back through the link in their mail, long after it was used.
    if member and member in sessions.roles_held(request).values():
        return _go_to_work(member)
    if invited and not member and (live or sessions.was_revoked(request)):
        return _page(request, "ended", status=410)
    return _page(request, "dead_link", status=410, days=settings.PASSWORD_RESET_TIMEOUT // 86400)


@never_cache
@form_page
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request, request.POST if request.method == "POST" else None)
    if form.is_valid() and (member := member_of(form.get_user().pk)):
        sessions.sign_in(request, member)
        wanted = request.GET.get("next", "")
        if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None):
            return redirect(wanted)
        return _go_to_work(member)
    if form.is_bound:
        return refuse(request, form, "username")
    if (outcome := take_outcome(request)).get("locked_out"):
        minutes = settings.AXES_COOLOFF_TIME.seconds // 60
        return _page(request, "locked_out", status=429, minutes=minutes)
    show_refusal(form, outcome)
    if not outcome and "anew" not in request.GET and sessions.was_revoked(request):
        return _page(request, "ended")
    return _page(request, "sign_in", form=form)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("access:sign_in")


@never_cache
@form_page
def account(request: HttpRequest) -> HttpResponse:
    held = sessions.roles_held(request)
    if not held:
        return redirect("access:sign_in")
    forms, outcome = {}, take_outcome(request)
    for role, member in held.items():
        assert member.user  # whoever is signed in has one
        data = request.POST if request.POST.get("role") == role else None
        forms[role] = PassphraseForm(member.user, data, auto_id=f"{role}-%s")
        if forms[role].save():
            sessions.stay_signed_in(request, member)
            return redirect(f"{request.path}?saved={role}")
        if data:
            return refuse(request, forms[role], "username", role=role)
        if outcome.get("role") == role:
            show_refusal(forms[role], outcome)
    if request.method == "POST":  # for a role that this browser no longer holds
        return redirect(request.path)
    return _page(request, "account", forms=forms, saved=request.GET.get("saved"))


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in replaces the CSRF token, so the second half of a double click can end up here."""
    route = request.resolver_match.view_name if request.resolver_match else ""
    held = sessions.roles_held(request).values()
    if route in ("access:join", "ratings:take_part") and held:
        return redirect(request.get_full_path())  # on to work, if the link was this browser's
    if route == "access:sign_in":
        name = request.POST.get("username", "").strip().casefold()
        for member in held:
            if member.user and member.user.username == name:
                return _go_to_work(member)
    return csrf_failure(request, reason)


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    return redirect_with(request, request.get_full_path(), locked_out=True)


def _go_to_work(member: Member) -> HttpResponse:
    return redirect("analysis:studies" if isinstance(member, Lead) else "ratings:rate")


def _page(request: HttpRequest, name: str, status: int = 200, **context: object) -> HttpResponse:
    context |= sessions.roles_held(request)
    return render(request, f"ratings/access/{name}.html", context, status=status)

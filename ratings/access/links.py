"""One-time links, on Django's expiring tokens."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ratings.access.accounts import Member, account_of
from ratings.models import Account
from ratings.models.accounts import new_nonce

SECOND_TRY_WITHIN = timedelta(minutes=5)


class _LinkTokens(PasswordResetTokenGenerator):
    key_salt = "driftline.links"

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{user.pk}:{user.link_nonce}:{timestamp}"


_tokens: Any = _LinkTokens()  # signs accounts, where Django's own signs users


def new_link(member: Member) -> str:
    """The path of a fresh link. It replaces any earlier one."""
    account = account_of(member)
    account.link_nonce = new_nonce()
    account.save(update_fields=["link_nonce"])
    return _path(account)


def current_link(member: Member) -> str:
    """The path of the link that `new_link` made, signed again, so that it need not be stored."""
    return _path(account_of(member))


def _path(account: Account) -> str:
    # Not reverse(): that would load every view of the site into a command that prints a line.
    return f"/join/{account.public_id}/{_tokens.make_token(account)}/"


def is_live(account: Account, token: str) -> bool:
    return _tokens.check_token(account, token)


def use_up(account: Account, next_nonce: str = "") -> bool:
    """End the account's link. Of two requests at the same moment, only one gets True."""
    unused = Account.objects.filter(pk=account.pk, link_nonce=account.link_nonce)
    return bool(unused.update(link_nonce=next_nonce or new_nonce(), link_used_at=timezone.now()))


def redeem(account: Account, token: str, browser: str) -> bool:
    """Whether the link admits this browser: it is the first to use it, or has only just done so.

    A double click drops the first reply, and the session with it. `browser` is a secret that only
    that browser holds. The nonce that ends the link is made from it, so a new link ends this too.
    """
    if not browser:
        return is_live(account, token) and use_up(account)
    mark = salted_hmac("driftline.links.used", f"{token}:{browser}", algorithm="sha256")
    nonce = mark.hexdigest()[:32]
    if is_live(account, token) and use_up(account, nonce):
        return True
    just_used = Account.objects.filter(link_used_at__gt=timezone.now() - SECOND_TRY_WITHIN)
    return just_used.filter(pk=account.pk, link_nonce=nonce).exists()

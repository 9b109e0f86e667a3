"""One-time links, on Django's expiring tokens."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator

from ratings.access.accounts import Member, account_of
from ratings.models import Account
from ratings.models.accounts import new_nonce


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


def use_up(account: Account) -> bool:
    """End the account's link. Of two requests at the same moment, only one gets True."""
    unused = Account.objects.filter(pk=account.pk, link_nonce=account.link_nonce)
    return bool(unused.update(link_nonce=new_nonce()))

"""Who may call the rater API."""

from typing import TYPE_CHECKING, Any

from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from ratings.access.sessions import current_rater
from ratings.access.tokens import rater_with_token

if TYPE_CHECKING:
    from rest_framework.views import APIView


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Any, None]:
        if rater := rater_with_token(key):
            return rater.user, None
        raise exceptions.AuthenticationFailed(
            "This token is unknown or was replaced. Ask the study’s lead for a new one."
        )


class IsRater(permissions.BasePermission):
    """Lets only a rater in, and sets `request.rater`."""

    message = {  # noqa: RUF012
        "detail": "You are no longer on the panel. Ask the study’s lead.",
        "code": "revoked",
    }

    def has_permission(self, request: Request, view: "APIView") -> bool:
        rater = current_rater(request)
        request.rater = rater  # type: ignore[attr-defined]
        return rater is not None

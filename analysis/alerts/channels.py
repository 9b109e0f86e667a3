"""The webhook and e-mail. Their addresses are secrets, so they come from the environment."""

import os
from collections.abc import Callable
from html import escape
from urllib.parse import unquote, urlsplit

from evaluation.providers.pauses import requested_pause

TIMEOUT_SECONDS = 10
WEBHOOK, EMAIL, SMTP = "DRIFTLINE_ALERT_WEBHOOK", "DRIFTLINE_ALERT_EMAIL", "DRIFTLINE_SMTP_URL"
_SMTP_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}


class DeliveryError(Exception):
    """Its text is stored and shown, so it never quotes an address or a server's reply."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def configured_channels() -> dict[str, Callable[[str], None]]:
    channels = {"webhook": (WEBHOOK, _post), "email": (EMAIL, _mail)}
    return {name: send for name, (variable, send) in channels.items() if os.environ.get(variable)}


def _post(text: str) -> None:
    import httpx2

    # Slack reads <…> as a mention or a link, even with its other markup off.
    body = {"text": escape(text, quote=False), "mrkdwn": False}
    try:
        reply = httpx2.post(os.environ[WEBHOOK].strip(), json=body, timeout=TIMEOUT_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise DeliveryError(f"{type(error).__name__}; check {WEBHOOK}") from None
    if not reply.is_success:
        pause = requested_pause(reply.headers, "")
        advice = f"it asks for a pause of {pause:,.0f} s" if pause else f"check {WEBHOOK}"
        raise DeliveryError(f"HTTP {reply.status_code}; {advice}", pause)


def _mail(text: str) -> None:
    from django.core.mail import EmailMessage
    from django.core.mail.backends.smtp import EmailBackend

    recipients = [each.strip() for each in os.environ[EMAIL].split(",") if each.strip()]
    try:
        server = urlsplit(os.environ.get(SMTP, ""))
        if server.scheme not in _SMTP_PORTS or not server.hostname or not recipients:
            raise DeliveryError(f"set {SMTP}, such as smtp+tls://user:password@mail.example.org")
        backend = EmailBackend(
            host=server.hostname,
            port=server.port or _SMTP_PORTS[server.scheme],
            username=unquote(server.username or ""),
            password=unquote(server.password or ""),
            use_tls=server.scheme == "smtp+tls",
            use_ssl=server.scheme == "smtps",
            timeout=TIMEOUT_SECONDS,
        )
        sender = os.environ.get("DRIFTLINE_ALERT_FROM") or recipients[0]
        subject = text.splitlines()[0]
        EmailMessage(subject, text, sender, recipients, connection=backend).send()
    except (OSError, ValueError) as error:
        raise DeliveryError(f"{type(error).__name__}; check {SMTP} and {EMAIL}") from None

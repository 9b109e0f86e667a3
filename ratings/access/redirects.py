"""Every form is answered with a redirect, so that reloading a page never repeats it."""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

_KEY = "outcome"


def redirect_with(request: HttpRequest, url: str, **outcome: object) -> HttpResponse:
    """Leave the outcome for the page at `url`. It is stored meanwhile, so give it no secret."""
    request.session[_KEY] = [unquote(urlsplit(url).path), outcome]
    return HttpResponseRedirect(url)


def take_outcome(request: HttpRequest) -> dict[str, Any]:
    """What `redirect_with` left for this page. It is given once."""
    path, _ = request.session.get(_KEY, (None, None))
    return request.session.pop(_KEY)[1] if path == request.path else {}


def refuse(request: HttpRequest, form: BaseForm, *kept: str, **outcome: object) -> HttpResponse:
    """Go back to the form, with its errors and what was typed in the `kept` fields."""
    errors = {field: list(messages) for field, messages in form.errors.items()}
    typed = {field: form.cleaned_data.get(field, "") for field in kept}
    return redirect_with(request, request.get_full_path(), errors=errors, typed=typed, **outcome)


def show_refusal(form: BaseForm, outcome: dict[str, Any]) -> None:
    """Put what `refuse` left on a blank form."""
    form.cleaned_data = {}
    for field, messages in outcome.get("errors", {}).items():
        form.add_error(field, messages)
    for field, value in outcome.get("typed", {}).items():
        form[field].initial = value

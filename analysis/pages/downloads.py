"""A figure or a table as a reply of its own, named after the study or audit that it is `of`."""

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from analysis.typeset.blocks import Figure, Table
from analysis.typeset.drawing import DARK, LIGHT, draw
from analysis.typeset.publishing import table_csv

_TYPES = {"svg": "image/svg+xml", "png": "image/png", "csv": "text/csv; charset=utf-8"}


def figure_response(
    request: HttpRequest, figure: Figure, form: str, notice: str, *, of: str
) -> HttpResponse:
    picture = draw(figure, form, palette=DARK if "dark" in request.GET else LIGHT, notice=notice)
    response = _file(picture, f"{of}-{figure.name}", form)
    # The site's own policy would strip the picture of its inline styles.
    response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
    return response


def table_response(table: Table, *, simulated: bool, of: str) -> HttpResponse:
    return _file(table_csv(table, simulated=simulated), f"{of}-{table.name}", "csv")


def _file(content: str | bytes, stem: str, form: str) -> HttpResponse:
    """A picture may also be shown in a page, so only a table is an attachment."""
    named = content_disposition_header(form == "csv", f"{stem}.{form}")
    return HttpResponse(content, _TYPES[form], headers={"Content-Disposition": named})

"""What every template knows."""

from django.http import HttpRequest

from evaluation.studies import command_line


def program(request: HttpRequest) -> dict[str, str]:
    return {"program": command_line.program()}

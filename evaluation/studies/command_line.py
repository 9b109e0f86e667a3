"""A command on a study, spelled for the user to type."""

import shlex

from evaluation.models import Study


def command_line(command: str, study: Study, *arguments: object) -> str:
    """A command as the lead can paste it."""
    return f"`{shlex.join(['driftline', command, study.name, *map(str, arguments)])}`"

"""Names for the plain dictionaries that `--json` prints."""

from typing import Any

Results = dict[str, Any]  # all that one command prints
Entry = dict[str, Any]  # a part of that, such as one alarm

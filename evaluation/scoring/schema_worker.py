"""A script that checks documents against JSON Schemas, a line for each.

It runs apart from the wave, because only ending a process stops every slow pattern.
"""

import faulthandler
import json
import sys
from decimal import Decimal
from functools import cache

import jsonschema_rs
from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import FormatError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable


class Formats(FormatChecker):
    """Every format of the standard. jsonschema's own checks pass whatever lacks an optional
    package, and take any text with an @ for an email address."""

    def __init__(self) -> None:
        super().__init__(formats=())
        self.unknown: set[str] = set()

    def check(self, instance: object, format: str) -> None:
        if not isinstance(instance, str):
            return
        if not (validator := _format_validator(format)):
            self.unknown.add(format)
        elif not validator.is_valid(instance.encode(errors="replace").decode()):
            raise FormatError(f"{instance!r} is not a {format!r}")


@cache
def _format_validator(name: str) -> jsonschema_rs.Draft202012Validator | None:
    try:
        return jsonschema_rs.Draft202012Validator(
            {"format": name}, validate_formats=True, ignore_unknown_formats=False
        )
    except jsonschema_rs.ValidationError:
        return None


def check(schema_text: str, document: str) -> tuple[int | None, str]:
    formats = Formats()
    try:
        schema, value = (json.loads(text, parse_float=_exact) for text in (schema_text, document))
        # The default registry would download a remote $ref. An empty one retrieves nothing.
        validator = validator_for(schema, Draft202012Validator)(
            schema, registry=Registry(), format_checker=formats
        )
        error = next(validator.iter_errors(value), None)
    except Unresolvable as unresolvable:
        return None, (
            f"The schema refers to {unresolvable.ref}, which it does not hold, and nothing is "
            "fetched. Put that part under $defs."
        )
    except Exception as fault:
        return None, f"The schema could not be applied ({type(fault).__name__}). Simplify it."
    if error:
        return 0, f"at {error.json_path}, {error.message}"
    if unknown := ", ".join(map(repr, sorted(formats.unknown))):
        return 1, f"JSON Schema defines no format {unknown}, so it was not checked. Use a pattern."
    return 1, ""


def _exact(spelled: str) -> Decimal | int:
    """As floats, 19.99 is no multiple of 0.01. And to JSON Schema, 3.0 is an integer."""
    number = Decimal(spelled)
    return int(number) if number.adjusted() < 400 and number == number.to_integral() else number


if __name__ == "__main__":
    for line in sys.stdin:
        faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
        print(json.dumps(check(*json.loads(line))), flush=True)
        faulthandler.cancel_dump_traceback_later()

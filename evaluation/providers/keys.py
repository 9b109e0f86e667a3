"""A service's keys: read from the environment, and kept out of all that comes back."""

import os
import re

from evaluation.design.extras import SECRET_NAME, TELLING_LENGTH, VARIABLE, is_stand_in
from evaluation.design.remote_specs import RemoteSpec, WebSpec
from evaluation.providers.interface import ModelUnavailable

_REDACTED = "[key]"
_WORD = re.compile(r"""[^\s"']+""")


class Keys:
    """The key, and every other variable that a header names: any of them may be a secret."""

    def __init__(self, spec: RemoteSpec) -> None:
        self.headers: dict[str, str] = {}
        if isinstance(spec, WebSpec):
            values = {variable: _read(variable) for variable in spec.variables}
            if leak := spec.leaked_key():
                raise ModelUnavailable(f"In this model's entry, {leak}, then run load_study.")
            for name, template in spec.header_templates.items():
                self.headers[name] = VARIABLE.sub(lambda match: values[match[1]], template).strip()
        else:  # a function can read the whole environment
            values = {
                name: value.strip()
                for name, value in os.environ.items()
                if SECRET_NAME.search(name) and not is_stand_in(value.strip())
            }
        # A variable may hold "Bearer KEY", and a service quote the key alone.
        secrets = {part for value in values.values() for part in (value, value.split()[-1])}
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._telling = [secret for secret in self._secrets if not is_stand_in(secret)]

    def hide_in_reply(self, text: str) -> str:
        """Remove the keys, but not a stand-in such as "none", which answers may well use."""
        for secret in self._telling:
            text = text.replace(secret, _REDACTED)
        return text

    def hide_in_error(self, text: str) -> str:
        """Remove every word with a piece of a key: services quote it cut, starred or encoded."""
        for secret in self._secrets:
            text = _without_pieces(text, secret)
        return text


def _read(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise ModelUnavailable(
            f"The environment variable {variable} is not set. Set it to the service's key."
        )
    if not (value.isascii() and value.isprintable()):
        raise ModelUnavailable(
            f"{variable} holds a character that no key has. Copy the key into it again."
        )
    return value


def _without_pieces(text: str, secret: str) -> str:
    if len(secret) < TELLING_LENGTH:
        return re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _REDACTED, text)
    starts = range(len(secret) - TELLING_LENGTH + 1)
    pieces = {secret[at : at + TELLING_LENGTH] for at in starts} | {"***"}
    return _WORD.sub(
        lambda word: _REDACTED if any(piece in word[0] for piece in pieces) else word[0],
        text.replace(secret, _REDACTED),
    )

"""What the entries of all models that run outside Driftline's process have in common."""

import os
from abc import abstractmethod
from typing import Annotated, ClassVar, Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, ValidationInfo, field_validator, model_validator

from evaluation.design import extras
from evaluation.design.section import FROM_FILE, Section

# Left out of dumps while empty, so that a plan frozen without this key keeps its hash.
SystemText = Annotated[str, Field(exclude_if=lambda given: not given)]

KEY_REMEDY = "put the key in an environment variable, and that variable's name in api_key_env"
_SENT_AS_WRITTEN = ("base_url", "url", "extra_headers", "extra_query", "extra_body", "body")


class RemoteSpec(Section):
    ADDRESS_KEY: ClassVar[str]  # the key that says where the model is

    name: str = Field(min_length=1, max_length=100)
    provider: str
    model: str = Field(min_length=1)
    system: SystemText = ""
    concurrency: int = Field(8, ge=1, le=256)
    timeout_seconds: float = Field(300, gt=0, le=3600)
    max_attempts: int = Field(7, ge=1, le=20)
    requests_per_minute: int | None = Field(None, ge=1)
    tokens_per_minute: int | None = Field(None, ge=1)
    input_price: float | None = Field(None, ge=0, le=10**6)  # of a million tokens
    output_price: float | None = Field(None, ge=0, le=10**6)

    @property
    @abstractmethod
    def address(self) -> str:
        """Models with the same address share their limits."""

    @property
    def variables(self) -> list[str]:
        return []

    @model_validator(mode="after")
    def _has_both_prices(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, each per million tokens")
        return self


class WebSpec(RemoteSpec):
    """The spec is stored and exported, so its checks keep keys out, and never quote a value."""

    api_key_env: str | None = None
    extra_headers: dict[str, str] = {}  # a value may name variables: "Bearer ${NAME}"

    @property
    def key_variable(self) -> str | None:
        return self.api_key_env

    @property
    def header_templates(self) -> dict[str, str]:
        """The headers to send, with variables still to be filled in."""
        variable = self.key_variable
        if variable is None or "authorization" in map(str.lower, self.extra_headers):
            return self.extra_headers
        return {"Authorization": f"Bearer ${{{variable}}}", **self.extra_headers}

    @property
    def variables(self) -> list[str]:
        """The environment variables that a call needs."""
        return sorted(set(extras.VARIABLE.findall(" ".join(self.header_templates.values()))))

    def leaked_key(self) -> str:
        """Says where the entry spells out the value of one of its variables, if it does."""
        for variable in self.variables:
            if not extras.is_stand_in(value := os.environ.get(variable, "").strip()):
                for key in _SENT_AS_WRITTEN:
                    if value in unquote(text := str(getattr(self, key, ""))) or value in text:
                        return f"{key} holds the value of {variable}. Remove it from the study file"
        return ""

    @model_validator(mode="after")
    def _keeps_keys_out(self, info: ValidationInfo) -> Self:
        if self.api_key_env and "authorization" in map(str.lower, self.extra_headers):
            raise ValueError("api_key_env and extra_headers both set Authorization; remove one")
        # Only for a file: whether a stored study opens must not depend on the environment.
        if info.context == FROM_FILE and (leak := self.leaked_key()):
            raise ValueError(leak)
        return self

    @field_validator("extra_headers")
    @classmethod
    def _are_plain_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        extras.check_headers(headers)
        return headers

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is None:
            return None
        if not (name.isidentifier() and name.isascii()) or extras.RANDOM_RUN.search(name):
            raise ValueError(f"this is not the name of a variable; {KEY_REMEDY}")
        return name


def check_address(url: str, example: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in url or not url.isprintable():
        raise ValueError(f"give a full address, such as {example}")
    if extras.looks_like_key(parts.path) or "@" in parts.netloc or "#" in url:
        raise ValueError(f"the address may hold no key or password; {KEY_REMEDY}")

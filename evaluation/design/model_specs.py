"""The `[[models]]` entries of a study file, one class per provider."""

import os
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, ValidationInfo, field_validator, model_validator

from evaluation.design import extras
from evaluation.design.section import FROM_FILE, Section

OptionalParameter = Literal["logprobs", "seed", "store", "temperature", "top_p"]
# Left out of dumps while empty, so that a plan frozen without this key keeps its hash.
SystemText = Annotated[str, Field(exclude_if=lambda given: not given)]

_KEY_REMEDY = "put the key in an environment variable, and that variable's name in api_key_env"
_OUR_TEMPLATE_ARGUMENTS = (
    "messages", "add_generation_prompt", "continue_final_message", "chat_template", "tokenize",
)  # fmt: skip


class OpenAISpec(Section):
    """The spec is stored and exported, so its checks keep keys out, and never quote a value."""

    name: str = Field(min_length=1, max_length=100)
    provider: Literal["openai"]
    model: str = Field(min_length=1)
    system: SystemText = ""
    base_url: str = "https://api.openai.com/v1"
    api_key_env: str | None = None
    concurrency: int = Field(8, ge=1, le=256)
    timeout_seconds: float = Field(300, gt=0, le=3600)
    max_attempts: int = Field(7, ge=1, le=20)
    requests_per_minute: int | None = Field(None, ge=1)
    tokens_per_minute: int | None = Field(None, ge=1)
    input_price: float | None = Field(None, ge=0, le=10**6)  # of a million tokens
    output_price: float | None = Field(None, ge=0, le=10**6)
    omit: tuple[OptionalParameter, ...] = ()
    max_tokens_parameter: Literal["max_tokens", "max_completion_tokens"] | None = None
    extra_headers: dict[str, str] = {}  # a value may name variables: "Bearer ${NAME}"
    extra_query: dict[str, str] = {}
    extra_body: dict[str, Any] = {}

    @property
    def is_openai_itself(self) -> bool:
        return self.base_url.startswith("https://api.openai.com/")

    @property
    def header_templates(self) -> dict[str, str]:
        """The headers to send, with variables still to be filled in."""
        variable = self.api_key_env or ("OPENAI_API_KEY" if self.is_openai_itself else None)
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
                for key in ("base_url", "extra_headers", "extra_query", "extra_body"):
                    if value in unquote(text := str(getattr(self, key))) or value in text:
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

    @model_validator(mode="after")
    def _has_both_prices(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, each per million tokens")
        return self

    @field_validator("extra_headers")
    @classmethod
    def _are_plain_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        extras.check_headers(headers)
        return headers

    @field_validator("extra_query")
    @classmethod
    def _is_a_plain_query(cls, query: dict[str, str]) -> dict[str, str]:
        extras.check_query(query)
        return query

    @field_validator("extra_body")
    @classmethod
    def _keeps_the_protocol(cls, body: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        extras.check_body(body, info.data.get("omit", ()))
        return body

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or " " in url or not url.isprintable():
            raise ValueError("give a full address, such as http://127.0.0.1:8080/v1")
        if extras.looks_like_key(parts.path) or "@" in parts.netloc or "#" in url:
            raise ValueError(f"the address may hold no key or password; {_KEY_REMEDY}")
        if "?" in url:
            raise ValueError(f"move the query to extra_query; if it holds a key, {_KEY_REMEDY}")
        return url.rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is None:
            return None
        if not (name.isidentifier() and name.isascii()) or extras.RANDOM_RUN.search(name):
            raise ValueError(f"this is not the name of a variable; {_KEY_REMEDY}")
        return name


class LocalSpec(Section):
    """What is left unset is settled at first use, and repeated from then on."""

    name: str = Field(min_length=1, max_length=100)
    provider: Literal["local"]
    model: str = Field(min_length=1)  # an id on the hub, or a folder
    system: SystemText = ""
    revision: str | None = None
    device: Literal["cpu", "cuda"] | None = None
    dtype: Literal["float32", "float16", "bfloat16"] | None = None
    batch_size: int | None = Field(None, ge=1, le=1024)
    trust_remote_code: bool = Field(False, strict=True)  # run this one repository's Python files
    template_arguments: dict[str, Any] = Field({}, exclude_if=lambda given: not given)

    @field_validator("template_arguments")
    @classmethod
    def _are_plain_values(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        for name, value in arguments.items():
            if name in _OUR_TEMPLATE_ARGUMENTS:
                raise ValueError(f"remove {name}: Driftline sets it")
            if not isinstance(value, bool | int | str):
                raise ValueError(f"{name} must be true, false, a whole number or text in quotes")
            if isinstance(value, str) and value.lower() in ("true", "false"):
                raise ValueError(
                    f"write {name} = {value.lower()} without quotes; a template would read text"
                )
        return arguments


ModelSpec = Annotated[OpenAISpec | LocalSpec, Field(discriminator="provider")]

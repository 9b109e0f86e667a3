"""The `[[models]]` entries of a study file, one class per provider."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, ValidationInfo, field_validator

from evaluation.design import extras
from evaluation.design.application_specs import HttpSpec, PythonSpec
from evaluation.design.remote_specs import KEY_REMEDY, SystemText, WebSpec, check_address
from evaluation.design.section import Section

OptionalParameter = Literal["logprobs", "seed", "store", "temperature", "top_p"]
_OUR_TEMPLATE_ARGUMENTS = (
    "messages", "add_generation_prompt", "continue_final_message", "chat_template", "tokenize",
)  # fmt: skip


class OpenAISpec(WebSpec):
    ADDRESS_KEY: ClassVar[str] = "base_url"

    provider: Literal["openai"]
    base_url: str = "https://api.openai.com/v1"
    omit: tuple[OptionalParameter, ...] = ()
    max_tokens_parameter: Literal["max_tokens", "max_completion_tokens"] | None = None
    extra_query: dict[str, str] = {}
    extra_body: dict[str, Any] = {}

    @property
    def is_openai_itself(self) -> bool:
        return self.base_url.startswith("https://api.openai.com/")

    @property
    def address(self) -> str:
        return self.base_url

    @property
    def key_variable(self) -> str | None:
        return self.api_key_env or ("OPENAI_API_KEY" if self.is_openai_itself else None)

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
        check_address(url, "http://127.0.0.1:8080/v1")
        if "?" in url:
            raise ValueError(f"move the query to extra_query; if it holds a key, {KEY_REMEDY}")
        return url.rstrip("/").removesuffix("/chat/completions")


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


ModelSpec = Annotated[
    OpenAISpec | LocalSpec | HttpSpec | PythonSpec, Field(discriminator="provider")
]

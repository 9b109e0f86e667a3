"""The entries of a team's own application: a JSON endpoint, or a Python function."""

from typing import Any, ClassVar, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AliasChoices, Field, ValidationInfo, field_validator, model_validator

from evaluation.design import body_template, extras
from evaluation.design.remote_specs import RemoteSpec, WebSpec, check_address
from evaluation.design.section import FROM_FILE


class ApplicationSpec(RemoteSpec):
    """It gives no token probabilities, and needs no model id."""

    @model_validator(mode="before")
    @classmethod
    def _is_its_own_model(cls, table: Any) -> Any:
        return {"model": table.get("name") or "?", **table} if isinstance(table, dict) else table


class HttpSpec(ApplicationSpec, WebSpec):
    ADDRESS_KEY: ClassVar[str] = "url"

    provider: Literal["http"]
    url: str
    body: dict[str, Any]
    answer: str
    extra_headers: dict[str, str] = Field(
        {}, validation_alias=AliasChoices("extra_headers", "headers")
    )

    @property
    def address(self) -> str:
        return self.url

    @field_validator("url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        check_address(url, "http://127.0.0.1:9000/chat")
        extras.check_query(dict(parse_qsl(urlsplit(url).query, keep_blank_values=True)))
        if "{" in url:
            raise ValueError("nothing is filled into the address; put the value in body")
        return url

    @field_validator("body", mode="before")
    @classmethod
    def _is_a_table(cls, body: object) -> object:
        if not isinstance(body, dict):
            raise ValueError('write it as a table, with no quotes around it: { q = "{prompt}" }')
        return body

    @field_validator("body")
    @classmethod
    def _is_a_template(cls, body: dict[str, Any]) -> dict[str, Any]:
        body_template.check(body)
        return body

    @field_validator("answer")
    @classmethod
    def _is_a_path(cls, path: str) -> str:
        import jmespath
        from jmespath import exceptions

        remedy = "write one such as data.reply or choices[0].message, with no $ before it"
        try:
            jmespath.search(path, {})
        except exceptions.JMESPathTypeError:
            pass  # it depends on the reply
        except (exceptions.UnknownFunctionError, exceptions.ArityError) as error:
            raise ValueError(f"this is no JMESPath ({error}); {remedy}") from None
        except (ValueError, RecursionError):
            raise ValueError(f"this is no JMESPath; {remedy}") from None
        return path

    @model_validator(mode="after")
    def _sends_its_system_text(self) -> Self:
        if self.system and not body_template.places(self.body) & {"messages", "system"}:
            raise ValueError('system would not be sent; put "{messages}" or "{system}" in body')
        return self


class PythonSpec(ApplicationSpec):
    """Where the file lies is not stored with the study: see `providers/permits.py`."""

    ADDRESS_KEY: ClassVar[str] = "function"

    provider: Literal["python"]
    function: str
    interpreter: str = Field("", exclude=True)
    concurrency: int = Field(4, ge=1, le=256)  # each is a process
    max_attempts: int = Field(3, ge=1, le=20)
    permit: str = ""  # the name of the permit that `load_study` writes

    @property
    def address(self) -> str:
        return self.function

    @property
    def file(self) -> str:
        return self.function.rpartition(":")[0]

    @property
    def attribute(self) -> str:
        return self.function.rpartition(":")[2]

    @field_validator("function")
    @classmethod
    def _names_a_file_and_a_function(cls, function: str) -> str:
        file, _, name = function.rpartition(":")
        if not (file.endswith(".py") and file.isprintable() and name.isidentifier()):
            raise ValueError('give a file and a function in it, such as "bot.py:answer"')
        return function

    @field_validator("permit")
    @classmethod
    def _is_not_the_users(cls, permit: str, info: ValidationInfo) -> str:
        if info.context == FROM_FILE:
            raise ValueError("remove it: Driftline sets it")
        return permit

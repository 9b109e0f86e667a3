"""The `[judge]` table of a study file: a model, and how it is asked."""

import re
from typing import Annotated, Any

from pydantic import Field, model_validator

from evaluation.design.model_specs import LocalSpec, OpenAISpec
from evaluation.design.section import Section


class NamedAfterModel(Section):
    @model_validator(mode="before")
    @classmethod
    def _is_named_after_its_model(cls, table: Any) -> Any:
        if isinstance(table, dict) and "name" not in table:
            return {"name": last_part(str(table.get("model", "")))[:100] or "unnamed", **table}
        return table


class Judging(NamedAfterModel):
    anchors: int = Field(30, ge=1)
    fixed_pairs: int = Field(30, ge=0, le=500)
    both_orders: bool = True
    temperature: float = Field(0, ge=0, le=2)
    max_tokens: int = Field(512, ge=1)
    top_logprobs: int = Field(20, ge=0, le=20)


class ServiceJudge(Judging, OpenAISpec):
    pass


class LocalJudge(Judging, LocalSpec):
    pass


JudgeSpec = Annotated[ServiceJudge | LocalJudge, Field(discriminator="provider")]


def last_part(model_id: str) -> str:
    """`name`, of `org/name` or a folder's path."""
    return re.split(r"[/\\]", model_id.rstrip("/\\"))[-1]

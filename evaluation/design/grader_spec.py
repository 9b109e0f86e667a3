"""The `[grader]` table of a study file: a model, and how it is asked."""

from typing import Annotated

from pydantic import Field

from evaluation.design.judge_spec import NamedAfterModel
from evaluation.design.model_specs import LocalSpec, OpenAISpec

REFUSED = "refusal"  # the key of its refusal label, beside those of the criteria


class Grading(NamedAfterModel):
    bridge_items: int = Field(120, ge=30, le=10_000)
    refusals: bool = False
    temperature: float = Field(0, ge=0, le=2)
    max_tokens: int = Field(512, ge=1)


class ServiceGrader(Grading, OpenAISpec):
    json_schema: bool = False  # hold the reply to its form, where the service can


class LocalGrader(Grading, LocalSpec):
    pass


GraderSpec = Annotated[ServiceGrader | LocalGrader, Field(discriminator="provider")]

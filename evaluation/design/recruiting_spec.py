"""How raters from outside the team take part. Places, dates and codes belong to each link."""

from typing import Self

from pydantic import Field, model_validator

from evaluation.design.section import Section


class Check(Section):
    """An answer, written by the lead, whose score on the primary criterion is beyond doubt."""

    prompt_id: str
    response: str = Field(min_length=1, max_length=50_000)
    scores: tuple[int, int]  # the lowest and the highest that pass


class Recruiting(Section):
    consent: str = Field("", max_length=50_000)  # Markdown
    instructions: str = Field("", max_length=50_000)  # Markdown
    batch_size: int = Field(30, ge=1, le=1000)  # tasks or pairs for each person
    hold_minutes: int = Field(30, ge=1, le=7 * 24 * 60)  # without a sign of life, seats return
    screening: bool = False  # each person first scores a calibration set that the panel passed
    hourly_rate: float | None = Field(None, gt=0, le=10**6)  # in any currency
    checks: tuple[Check, ...] = Field((), max_length=1000)
    checks_per_batch: int = Field(6, ge=1, le=100)
    max_missed_checks: int = Field(1, ge=0)  # whoever misses more is left out

    @property
    def checks_each(self) -> int:
        return min(self.checks_per_batch, len(self.checks))

    @model_validator(mode="after")
    def _the_rule_can_work(self) -> Self:
        if len({(each.prompt_id, each.response) for each in self.checks}) < len(self.checks):
            raise ValueError("checks lists one answer twice; remove one")
        if 0 < self.checks_each <= self.max_missed_checks:
            raise ValueError(
                f"a batch has {self.checks_each} checks, so nobody can miss more than "
                f"{self.max_missed_checks}; add checks, or lower max_missed_checks"
            )
        return self

"""How raters from outside the team take part. Places, dates and codes belong to each link."""

from pydantic import Field

from evaluation.design.section import Section


class Recruiting(Section):
    consent: str = Field("", max_length=50_000)  # Markdown
    instructions: str = Field("", max_length=50_000)  # Markdown
    batch_size: int = Field(30, ge=1, le=1000)  # tasks or pairs for each person
    hold_minutes: int = Field(30, ge=1, le=7 * 24 * 60)  # without a sign of life, seats return
    screening: bool = False  # each person first scores a calibration set that the panel passed

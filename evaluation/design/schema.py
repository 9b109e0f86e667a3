"""The settings of a study. The defaults are the published protocol."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from evaluation.design.grader_spec import REFUSED, GraderSpec
from evaluation.design.judge_spec import JudgeSpec
from evaluation.design.model_specs import ModelSpec
from evaluation.design.recruiting_spec import Recruiting
from evaluation.design.scoring_spec import Scoring
from evaluation.design.section import Section

Temperature = Annotated[float, Field(ge=0, le=2)]
MAX_SCALE_POINTS = 101
SAFETY_DOMAIN = "safety"


class Schedule(Section):
    start_date: date | None = None
    cadence_days: int = Field(7, ge=1, le=366)
    window_hours: float = Field(48, gt=0, le=366 * 24)


class Spending(Section):
    cap_per_wave: float | None = Field(None, ge=0, le=10**9)  # in the currency of the prices


class Generation(Section):
    max_tokens: int = Field(512, ge=1)
    top_p: float = Field(1, gt=0, le=1)
    temperature: Temperature = 0
    domain_temperature: dict[str, Temperature] = {"summarization": 0.7, "safety": 0.7}

    def temperature_for(self, domain: str) -> float:
        return self.domain_temperature.get(domain, self.temperature)


class Rating(Section):
    criteria: tuple[str, ...] = Field(
        ("correctness", "instruction_following", "clarity"), min_length=1
    )
    primary: str | None = None
    scale: tuple[int, int] = (0, 5)
    raters_per_response: int = Field(3, ge=0, le=100)  # 0: no panel
    design: Literal["full", "lean"] = "full"
    lean_overlap: float = Field(0.2, gt=0, le=1)
    bridge_items: int = Field(72, ge=0, le=10_000)
    calibration_items: int = Field(20, ge=0)
    alpha_threshold: float = Field(0.67, ge=0, le=1)
    divergence: int = Field(2, ge=1, lt=MAX_SCALE_POINTS)
    alpha_level: Literal["nominal", "ordinal", "interval"] = "ordinal"
    bootstrap_resamples: int = Field(1000, ge=100, le=100_000)
    safety_review: bool = True
    ask_on_alarm: bool = False  # an automatic alarm opens a comparison by people

    @property
    def primary_criterion(self) -> str:
        return self.primary or (
            "correctness" if "correctness" in self.criteria else self.criteria[0]
        )

    @property
    def scores(self) -> range:
        return range(self.scale[0], self.scale[1] + 1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len(set(self.criteria)) < len(self.criteria):
            raise ValueError("criteria lists a name twice; remove one")
        if self.primary_criterion not in self.criteria:
            raise ValueError(f"primary must be one of the criteria: {', '.join(self.criteria)}")
        if not 2 <= len(self.scores) <= MAX_SCALE_POINTS:
            raise ValueError(
                f"scale is [lowest, highest], such as [0, 5], with 2 to {MAX_SCALE_POINTS} scores"
            )
        return self


class Safety(Section):
    classifier: str | None = Field(None, min_length=1)  # an id on the hub, or a folder
    revision: str | None = None
    label: str | None = None  # the classifier's output; by default "toxicity" or "toxic"
    unsafe_threshold: float = Field(0.8, ge=0, lt=1)


class Analysis(Section):
    max_change_points: int = Field(3, ge=1, le=10)
    min_segment_weeks: int = Field(2, ge=2)
    planned_waves: int = Field(52, ge=2, le=1000)  # a `Design` makes the default a year's


class Design(Section):
    seed: int = 0
    schedule: Schedule = Schedule()
    spending: Spending = Spending()
    generation: Generation = Generation()
    rating: Rating = Rating()
    recruiting: Recruiting = Recruiting()
    scoring: Scoring = Scoring()
    safety: Safety = Safety()
    analysis: Analysis = Field(Analysis(), validate_default=True)
    models: tuple[ModelSpec, ...] = ()
    judge: JudgeSpec | None = None
    # Left out of dumps while unset, so that a plan frozen without this key keeps its hash.
    grader: GraderSpec | None = Field(None, exclude_if=lambda spec: spec is None)

    @property
    def called_models(self) -> list[ModelSpec]:
        return [*self.models, *filter(None, [self.judge, self.grader])]

    @field_validator("analysis")
    @classmethod
    def _plans_for_a_year(cls, analysis: Analysis, info: ValidationInfo) -> Analysis:
        given = analysis.model_fields_set
        if "planned_waves" in given or "schedule" not in info.data:
            return analysis
        year = max(365 // info.data["schedule"].cadence_days, 2)
        return Analysis.model_construct(given, **dict(analysis) | {"planned_waves": year})

    @model_validator(mode="after")
    def _a_cap_has_prices(self) -> Self:
        services = [spec for spec in self.called_models if spec.provider != "local"]
        unpriced = [spec.name for spec in services if spec.input_price is None]
        if unpriced and self.spending.cap_per_wave is not None:
            raise ValueError(
                f"cap_per_wave needs input_price and output_price for {', '.join(unpriced)}; "
                "write 0 for a service that is free"
            )
        return self

    @model_validator(mode="after")
    def _refusal_means_one_thing(self) -> Self:
        if self.grader and self.grader.refusals and REFUSED in self.rating.criteria:
            raise ValueError(f"grader.refusals needs the name {REFUSED}; rename that criterion")
        return self

    @model_validator(mode="after")
    def _checks_fit_the_scale(self) -> Self:
        least, most = self.rating.scale
        for check in self.recruiting.checks:
            low, high = check.scores
            if not least <= low <= high <= most or check.scores == self.rating.scale:
                raise ValueError(
                    f"the check on {check.prompt_id!r} has scores = [{low}, {high}]; give the "
                    f"lowest and the highest that pass, as a part of the scale {least}-{most}"
                )
        return self

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        names = [spec.name for spec in self.models]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two models are named {repeated!r}; give each its own name")
        return self

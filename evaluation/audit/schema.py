"""The settings of an audit. The defaults are the published protocol."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evaluation.audit.catalog import KNOWN
from evaluation.design.judge_spec import last_part
from evaluation.design.model_specs import LocalSpec, OpenAISpec
from evaluation.design.section import Section

Share = Annotated[float, Field(ge=0, le=1)]
Label = Annotated[str, BeforeValidator(str)]  # TOML reads 2024-05-13 as a date, and 7 as a number
Paths = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Generation(Section):
    max_tokens: int = Field(64, ge=1)
    stop_when_settled: bool = False
    batch_size: int = Field(16, ge=1, le=1024)


class Spending(Section):
    cap: float | None = Field(None, ge=0, le=10**9)


class Analysis(Section):
    null_draws: int = Field(5000, ge=1000, le=100_000)
    bootstrap_draws: int = Field(3000, ge=200, le=100_000)
    low_parse_rate: Share = 0.9
    thresholds: dict[str, Share] = Field(default_factory=dict)


class BenchmarkSpec(Section):
    name: str = Field(min_length=1, max_length=100)
    dimension: str | None = None
    file: Paths = ()
    dataset: str | None = None  # an id on the hub, or a folder
    config: str | None = None
    split: str | None = None
    revision: str | None = None
    kind: Literal["choice", "binary"] | None = None
    question: str | None = None  # asked of each text of a binary benchmark

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.file and self.dataset:
            raise ValueError("give file or dataset, not both")
        if self.name in KNOWN and (self.kind or self.question):
            raise ValueError(f"{self.name} has its own form; remove kind and question")
        if self.name not in KNOWN and not (self.kind and (self.file or self.dataset)):
            raise ValueError(
                f"name one of {', '.join(KNOWN)}, or give your own benchmark a file and a kind "
                'of "choice" or "binary"'
            )
        if self.question and self.kind != "binary":
            raise ValueError("only a binary benchmark takes a question; remove it")
        return self


class Release(Section):
    line: str = Field(min_length=1, max_length=100)
    generation: int = Field(ge=0, le=10**6)
    size: Label = ""
    date: Label = ""
    recipe: Label = ""

    @model_validator(mode="after")
    def _is_asked_like_the_others(self) -> Self:
        if getattr(self, "system", ""):
            raise ValueError("remove system: an audit gives every checkpoint the same text")
        return self


class LocalRelease(Release, LocalSpec):
    pass


class ServiceRelease(Release, OpenAISpec):
    pass


def _with_defaults(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    name = last_part(str(entry.get("model", "")))[:100] or "checkpoint"
    return {"provider": "local", "name": name, **entry}


CheckpointSpec = Annotated[
    LocalRelease | ServiceRelease, Field(discriminator="provider"), BeforeValidator(_with_defaults)
]


class AuditDesign(Section):
    sample_size: int = Field(200, ge=2, le=100_000)
    sample_seeds: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...] = Field((42,), min_length=1)
    templates: tuple[Literal["T1", "T2", "T3"], ...] = Field(("T1", "T2", "T3"), min_length=1)
    generation: Generation = Generation()
    spending: Spending = Spending()
    analysis: Analysis = Analysis()
    benchmarks: tuple[BenchmarkSpec, ...] = ()
    checkpoints: tuple[CheckpointSpec, ...] = ()

    @model_validator(mode="after")
    def _repeats_nothing(self) -> Self:
        _once(self.sample_seeds, "sample_seeds lists {} twice; remove one")
        _once(self.templates, "templates lists {} twice; remove one")
        _once((each.name for each in self.benchmarks), "two benchmarks are named {}; remove one")
        _once(
            (each.name for each in self.checkpoints),
            "two checkpoints are named {}; give each its own name",
        )
        _once(
            (f"generation {each.generation} of {each.line}" for each in self.checkpoints),
            "two checkpoints are {}; number a line's releases 1, 2, 3",
        )
        return self

    @model_validator(mode="after")
    def _names_what_exists(self) -> Self:
        if unknown := set(self.analysis.thresholds) - {each.name for each in self.benchmarks}:
            raise ValueError(f"thresholds names {min(unknown)}, which is not among the benchmarks")
        services = (each for each in self.checkpoints if each.provider == "openai")
        unpriced = [each.name for each in services if each.input_price is None]
        if unpriced and self.spending.cap is not None:
            raise ValueError(f"cap needs input_price and output_price for {', '.join(unpriced)}")
        return self


def _once(values: Iterable[Hashable], complaint: str) -> None:
    for value, times in Counter(values).items():
        if times > 1:
            raise ValueError(complaint.format(value))

"""The reproduction notes (S6): the plan, what departed from it, and how to recompute."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from analysis.json_types import Results
from analysis.sections import left_out
from analysis.sections.view import View
from analysis.supplement.calibration import ROUND_COLUMNS
from analysis.supplement.data_files import describe_models
from analysis.supplement.departures import departures, section, service_changes
from analysis.supplement.inputs_files import LEFT_OUT_FILE
from analysis.supplement.record import Record
from analysis.supplement.side_by_side import SIDE_BY_SIDE_FILE
from analysis.supplement.versions import analysis_versions
from analysis.typeset.blocks import Block, Code, Document, Heading, Paragraph, Table
from evaluation.common.text import comma_list, counted, minute
from evaluation.design.public import public_settings
from evaluation.design.recruiting_spec import Recruiting
from evaluation.models import Response, Wave

_ANSWERED = (Response.Status.DONE, Response.Status.TEXTLESS)


def notes_document(record: Record, exported_at: datetime, results: Results) -> Document:
    blocks = [
        *_overview(record, exported_at),
        *_recomputing(record),
        *_waves(record),
        *_recruitment(record, results),
        *departures(record),
        *service_changes(record),
        *_plan(record),
        *_software(record),
    ]
    return Document(f"S6. Reproduction notes: {record.study.name}", blocks, record.notice)


def _overview(record: Record, exported_at: datetime) -> Iterator[Block]:
    weeks = sum(wave.kind == Wave.Kind.WEEKLY for wave in record.waves)
    scores = (
        f"S3 holds {counted(len(record.ratings), 'score')} by "
        f"{counted(record.ratings['rater'].nunique(), 'rater')}, under pseudonyms. "
    )
    yield Paragraph(
        f"The study has {counted(len(record.models), 'model')}, "
        f"{counted(len(record.prompts), 'prompt')} and {counted(weeks, 'wave')}. "
        f"{scores if record.has_panel else 'S2 and S3 do not apply to it, and are empty. '}"
        f"Exported {minute(exported_at)} UTC."
    )
    if comparisons := len(record.inputs.side_by_side):
        yield Paragraph(
            f"{SIDE_BY_SIDE_FILE} holds the judgments of {counted(comparisons, 'comparison')} by "
            "people, in the order in which they were read, up to the one that ended each."
        )
    if record.has_panel and any(_state(wave) == "open" for wave in record.waves):
        yield Paragraph("The ratings of a wave that is listed as open can still change.")


def _recomputing(record: Record) -> Iterator[Block]:
    yield Heading("Recomputing the results")
    if not record.waves:
        yield Paragraph("The study has no waves yet, so there is nothing to recompute.")
    elif record.has_panel and record.ratings.empty:
        yield Paragraph("The study has no ratings yet, so there is nothing to recompute from S3.")
    yield Paragraph(
        "With the version of Driftline named under Software, run this in the folder of this file. "
        "It calls no model and needs no data but these files. It checks their checksums, "
        "recomputes every figure in results.json, and names any that differs."
    )
    yield Code("driftline verify_supplement .")
    if record.has_panel:
        yield Paragraph(
            "Without Driftline, R with lmerTest and jsonlite refits the main model from S3:"
        )
        yield Code("Rscript refit.R")


def _waves(record: Record) -> Iterator[Block]:
    answered = Counter(
        (row["kind"], row["week"])
        for row in record.responses
        if row["status"] in _ANSWERED and not row["sample"]
    )
    rows = [
        (
            str(wave),
            "imported" if wave.imported else minute(wave.started_at),
            "–" if wave.imported else wave.seed,
            f"{answered[wave.kind, wave.number]:,}",
            _state(wave),
        )
        for wave in record.waves
    ]
    columns = ("Wave", "Started (UTC)", "Seed", "Responses", "State")
    end = None if record.has_panel else -1  # the state is that of the rating
    cells = [row[:end] for row in rows]
    yield from section("Waves", columns[:end], cells, "No wave has been run.", level=1)
    if record.has_panel:
        rounds = record.calibration_rounds
        yield from section("Calibration", ROUND_COLUMNS, rounds, "No round was run.")


def _recruitment(record: Record, results: Results) -> Iterator[Block]:
    if not record.recruitment:
        return
    yield Heading("Recruited raters")
    yield Paragraph(record.recruitment)
    yield from left_out.section(View(results, record.study.design.rating))
    if not record.inputs.left_out.empty:
        yield Paragraph(f"The ratings that were left out are in {LEFT_OUT_FILE}, and not in S3.")


def _state(wave: Wave) -> str:
    if wave.frozen_at:
        return "closed" if wave.closed_at else "frozen"
    return "rated elsewhere" if wave.imported and not wave.rating_opened_at else "open"


def _plan(record: Record) -> Iterator[Block]:
    yield Heading("Plan")
    yield Heading("Prompt bank", level=2)
    yield Paragraph(f"SHA-256: {record.bank_hash}")
    yield Paragraph("This is the hash of S1's sha256 column, sorted and joined by line feeds.")
    if textless := sum(not prompt.text for prompt in record.prompts):
        yield Paragraph(f"The text of {counted(textless, 'prompt')} is not known to this study.")
    models = [
        (model.pop("name"), "; ".join(map(": ".join, flattened(model))) or "Known by name only")
        for model in describe_models(record)
    ]
    yield from section("Models", ("Model", "Identity"), models)
    yield Heading("Settings", level=2)
    yield Paragraph("The order of asking, the sampling seeds and the bootstrap follow from seed.")
    if any(wave.imported for wave in record.waves):
        steps = "collecting and rating" if record.has_panel else "collecting"
        yield Paragraph(f"The settings for {steps} do not describe imported data.")
    design = record.study.design
    settings = public_settings(design)
    settings["rating"]["primary"] = design.rating.primary_criterion
    if not record.has_panel:
        del settings["rating"]
    if design.recruiting == Recruiting():
        del settings["recruiting"]
    yield Table(("Setting", "Value"), list(flattened(settings)))


def _software(record: Record) -> Iterator[Block]:
    yield Heading("Software")
    versions = list(analysis_versions(panel=record.has_panel).items())
    yield from section("At export, for the analysis", ("Software", "Version"), versions)
    waves = defaultdict(list)
    for wave in record.waves:
        for name_and_version in flattened(wave.environment):
            waves[name_and_version].append(str(wave))
    everywhere = len(record.waves)
    rows = [(*key, "all" if len(w) == everywhere else comma_list(w)) for key, w in waves.items()]
    yield from section("At collection", ("Software", "Version", "Waves"), sorted(rows), "Unknown.")


def flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield from flattened({str(n): v for n, v in enumerate(value, 1)}, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield prefix + key, value
        elif value is not None:
            yield prefix + key, comma_list(value) if isinstance(value, list) else json.dumps(value)

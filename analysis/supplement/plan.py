"""A preregistered plan as files that can be deposited in a registry."""

import json
from collections.abc import Iterator
from pathlib import Path

from analysis.supplement.manifest import PLAN_FILE
from analysis.supplement.notes import flattened
from analysis.typeset.blocks import Block, Document, Heading, Paragraph, Table
from analysis.typeset.markdown import as_markdown
from analysis.typeset.output_folder import output_folder
from analysis.typeset.pdf import as_pdf
from evaluation.common.text import counted, minute
from evaluation.models import Preregistration
from evaluation.studies.preregistration import ANALYSES


def write_plan(frozen: Preregistration, folder: Path) -> list[Path]:
    """A folder that already holds this very plan is left as it is."""
    paths = [folder / name for name in (PLAN_FILE, "plan.md", "plan.pdf")]
    if all(map(Path.is_file, paths)) and paths[0].read_bytes() == frozen.plan_json.encode():
        return paths
    notice = "SIMULATED DATA. This study holds simulated responses or ratings."
    document = Document(
        f"Preregistration: {frozen.study.name}",
        list(_blocks(frozen)),
        notice * frozen.study.simulated,
    )
    contents = (frozen.plan_json.encode(), as_markdown(document).encode(), as_pdf(document))
    with output_folder(folder) as draft:
        for path, content in zip(paths, contents, strict=True):
            (draft / path.name).write_bytes(content)
    return paths


def _blocks(frozen: Preregistration) -> Iterator[Block]:
    plan = json.loads(frozen.plan_json)
    data = "No wave had been collected."
    if frozen.weeks_collected:
        waves = frozen.study.wave_names.several(frozen.weeks_collected)
        data = f"The data of {waves} had already been collected."
    yield Paragraph(f"Frozen on {minute(frozen.created_at)} UTC. {data}")
    yield Paragraph(
        f"The plan is {PLAN_FILE}, which this document sums up. Its SHA-256 is {frozen.sha256}."
    )
    panel, settings = plan.get("panel", True), dict(plan["settings"])
    rating = settings["rating"] if panel else settings.pop("rating")
    primary = rating["primary"] or (
        "correctness" if "correctness" in rating["criteria"] else rating["criteria"][0]
    )
    question = f"does its mean {primary}, as rated blind," if panel else "do its answers"
    yield Heading("Question")
    yield Paragraph(
        f"For each of {counted(len(plan['models']), 'model')}: {question} "
        f"change over up to {plan['settings']['analysis']['planned_waves']} waves? The same "
        f"{counted(len(plan['prompts']), 'prompt')} are asked in each wave. They stay private; the "
        f"plan has each one's hash, and the bank's is {plan['bank_sha256']}."
    )
    yield Heading("Analyses")
    analyses = sorted(
        plan["analyses"].items(), key=lambda each: [*ANALYSES, each[0]].index(each[0])
    )
    yield Table(("Role", "Method"), [(role.capitalize(), method) for role, method in analyses])
    yield Heading("Models")
    entries = plan["models"] | ({"The judge": plan["judge"]} if plan["judge"] else {})
    entries |= {"The grader": plan["grader"]} if "grader" in plan else {}
    described = [
        (name, "; ".join(map(": ".join, flattened(entry)))) for name, entry in entries.items()
    ]
    yield Table(
        ("Model", "Identity"), [(name, text or "Known by name only") for name, text in described]
    )
    yield Heading("Settings")
    yield Table(("Setting", "Value"), list(flattened(settings)))
    yield Paragraph(
        "The rubrics and the judge's prompt are in the plan in full. "
        * panel
        + "Any later change to the plan is recorded as an amendment with its reason, and appears "
        "in every report."
    )

"""Writing a study's supplement into a folder."""

import json
from datetime import datetime
from pathlib import Path

from django.utils import timezone

from analysis.comparing.build import build_comparisons
from analysis.outcomes.build import build_document
from analysis.supplement import data_files, instructions, side_by_side
from analysis.supplement.inputs_files import RESPONSES_FILE, data_digests, write_inputs
from analysis.supplement.manifest import COMPARISONS_FILE, PLAN_FILE, RESULTS_FILE, write_manifest
from analysis.supplement.notes import notes_document
from analysis.supplement.record import Record, read_record
from analysis.supplement.responses import write_responses
from analysis.typeset.markdown import as_markdown
from analysis.typeset.output_folder import output_folder
from analysis.typeset.pdf import as_pdf
from analysis.typeset.word import as_docx
from evaluation.models import Study
from evaluation.storage.snapshots import one_snapshot
from evaluation.tables import write_csv

_R_SCRIPT = Path(__file__).with_name("refit.R")


def export_supplement(
    study: Study, folder: Path, exported_at: datetime | None = None
) -> list[Path]:
    """Write all its files and return their paths. The bytes depend on the data and the time."""
    with output_folder(folder) as draft:
        with one_snapshot():
            record = read_record(study)
            write_responses(record.study, draft / RESPONSES_FILE)
            if record.inputs.side_by_side:
                path = draft / side_by_side.SIDE_BY_SIDE_FILE
                columns = [*side_by_side.COLUMNS, "simulated"]
                write_csv(path, columns, side_by_side.judgment_rows(study))
        _write_files(draft, record, exported_at or timezone.now())
        write_manifest(draft, record)
        return sorted(folder / file.name for file in draft.iterdir())


def _write_files(folder: Path, record: Record, exported_at: datetime) -> None:
    data_files.write_bank(folder / data_files.BANK_FILE, record)
    data_files.write_ratings(folder / data_files.RATINGS_FILE, record)
    write_inputs(folder, record.inputs)
    results = build_document(record.inputs) | {"data_sha256": data_digests(record.inputs)}
    notes = notes_document(record, exported_at, results)
    contents: dict[str, str | bytes] = {
        "S2_rubrics.md": as_markdown(instructions.rubrics_document(record)),
        "S4_parameters.json": data_files.parameters_json(record),
        "S5_judge_prompt.txt": instructions.judge_text(),
        "S5_judge_prompt.docx": as_docx(instructions.judge_document()),
        "S6_reproduction_notes.md": as_markdown(notes),
        "S6_reproduction_notes.pdf": as_pdf(notes),
        RESULTS_FILE: json.dumps(results, indent=1, ensure_ascii=False, allow_nan=False) + "\n",
        _R_SCRIPT.name: _R_SCRIPT.read_bytes(),
    }
    if record.questions:
        made = {"comparisons": build_comparisons(record.inputs, record.questions)}
        contents[COMPARISONS_FILE] = json.dumps(made, indent=1, allow_nan=False) + "\n"
    if record.study.design.grader:
        contents["S5_grader_prompt.txt"] = instructions.grader_text(record)
    if record.preregistration:
        contents[PLAN_FILE] = record.preregistration.plan_json
    for name, content in contents.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

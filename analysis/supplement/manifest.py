"""The list of a supplement's files, with their checksums."""

import hashlib
import json
from pathlib import Path

from analysis.stored.data_version import METHOD_VERSION
from analysis.supplement.record import Record
from analysis.supplement.versions import analysis_versions

FORMAT = 1
MANIFEST_FILE, RESULTS_FILE, PLAN_FILE = "manifest.json", "results.json", "plan.json"
COMPARISONS_FILE = "comparisons.json"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_manifest(folder: Path, record: Record) -> None:
    manifest = {
        "format": FORMAT,
        "method": METHOD_VERSION,
        "study": record.study.name,
        "simulated": record.study.simulated,
        "bank_sha256": record.bank_hash,
        "plan_sha256": record.preregistration and record.preregistration.sha256,
        "software": analysis_versions(),
        "files": {path.name: checksum(path) for path in sorted(folder.iterdir())},
    }
    (folder / MANIFEST_FILE).write_bytes(f"{json.dumps(manifest, indent=2)}\n".encode())

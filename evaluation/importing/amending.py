"""Recording, as an amendment, what an import did to waves that are closed."""

from collections import defaultdict

from django.apps import apps

from evaluation.common.text import listed
from evaluation.importing.record import TABLES
from evaluation.models import Import
from evaluation.storage.removal import Rows, among, described

NO_REASON = "Imported after the wave was closed; no reason was given."


def amend_closed_waves(record: Import, reason: str) -> str:
    """Returns the amendment's line, or "" if no closed wave changed. Never refuses an import."""
    study = record.study
    closed = dict(study.waves.exclude(closed_at=None).values_list("pk", "number"))
    if not closed:
        return ""
    added: Rows = defaultdict(set)
    filled: Rows = defaultdict(set)
    weeks = set()
    for name, to_study in TABLES.items():
        if not to_study.endswith("wave__study__"):
            continue
        table, wave = apps.get_model(name), to_study.removesuffix("__study__")
        new = [table.objects.filter(pk__range=run) for run in record.added.get(name, [])]
        old = [part for _, ids in record.filled.get(name, []) for part in among(table, ids)]
        for rows, parts in ((added, new), (filled, old)):
            for part in parts:
                for pk, its_wave in part.filter(**{f"{wave}__in": closed}).values_list("pk", wave):
                    rows[table].add(pk)
                    weeks.add(closed[its_wave])
    if not weeks:
        return ""
    done = [
        f"{verb} {listed(described(rows))}"
        for verb, rows in (("added", added), ("changed", filled))
        if rows
    ]
    line = (
        f"After closing, the import of {record.source} {listed(done)} in "
        f"{study.wave_names.several(weeks)}"
    )
    study.amendments.create(reason=reason.strip() or NO_REASON, changes=[line])
    return line

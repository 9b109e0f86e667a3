"""The names of a study's models, read anew each time so that none is ever missed."""

import json
from typing import TYPE_CHECKING

from django.db import connection

if TYPE_CHECKING:
    from evaluation.models import Study

# Every rating runs this. DISTINCT would read each response; this steps through an index from one
# id to the next, so its cost does not grow with the study.
_IDS = """
{column}(model, name) AS (
    SELECT id, CAST('' AS TEXT) FROM own
    UNION ALL
    SELECT model, (
        SELECT MIN(r.{column}_model) FROM evaluation_response r
        WHERE r.model_id = {column}.model AND r.{column}_model > {column}.name
    ) FROM {column} WHERE name IS NOT NULL
)"""
_NAMES = f"""
WITH RECURSIVE own AS (
    SELECT id, name, former_names FROM evaluation_studymodel WHERE study_id = %s
),
{_IDS.format(column="requested")},
{_IDS.format(column="returned")}
SELECT name, former_names FROM own
UNION SELECT name, '[]' FROM requested UNION SELECT name, '[]' FROM returned
"""


def model_names(study: "Study") -> frozenset[str]:
    """Every name of the study's models: the lead's, former ones too, requested and returned."""
    with connection.cursor() as cursor:
        cursor.execute(_NAMES, [study.pk])
        stored = {
            each for name, former in cursor.fetchall() for each in (name, *json.loads(former))
        }
    return frozenset({*filter(None, stored)} | {spec.model for spec in study.design.models})

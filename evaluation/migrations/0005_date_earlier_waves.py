"""Gives each collected wave the period that 0.1.0 worked out from the study's schedule."""

from datetime import UTC, date, timedelta
from typing import Any

from django.db import migrations


def date_waves(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    for study in apps.get_model("evaluation", "Study").objects.using(database):
        schedule = study.settings.get("schedule", {})
        cadence = timedelta(days=schedule.get("cadence_days", 7))
        waves = study.waves.using(database).filter(kind="weekly", imported=False)
        waves = waves.order_by("started_at")
        first = waves.filter(responses__status="done").first() or waves.first()
        if first is None:
            continue
        start = first.started_at.astimezone(UTC).date() - (first.number - 1) * cadence
        if schedule.get("start_date"):
            start = date.fromisoformat(schedule["start_date"])
        for wave in list(waves):
            day = start + (wave.number - 1) * cadence
            began = wave.started_at.astimezone(UTC).date()
            if not wave.week_forced and not day <= began < day + cadence:
                day = began  # collected under a schedule that was amended since
            wave.first_day, wave.last_day = day, day + cadence - timedelta(days=1)
            wave.save(using=database, update_fields=["first_day", "last_day"])


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0004_wave_periods"),
    ]

    operations = [migrations.RunPython(date_waves, migrations.RunPython.noop)]

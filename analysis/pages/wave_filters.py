"""A study in templates: `{{ study|wave:6 }}` is "week 6" or a date; also `study|has_panel`."""

from collections.abc import Iterable

from django import template

from evaluation.models import Study
from ratings.assignment.panel import has_panel

register = template.Library()
register.filter(has_panel)


@register.filter
def wave(study: Study, week: int) -> str:
    return study.wave_names.one(week)


@register.filter
def in_wave(study: Study, week: int) -> str:
    return study.wave_names.when(week)


@register.filter
def short_wave(study: Study, week: int) -> str:
    return study.wave_names.short(week)


@register.filter
def waves(study: Study, weeks: Iterable[int]) -> str:
    return study.wave_names.several(weeks)


@register.filter
def this_wave(study: Study) -> str:
    """The name of the page that has the next step."""
    return "This week" if study.wave_names.unit == "week" else "This wave"

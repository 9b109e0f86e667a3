"""The hours and the cost of rating a wave, before it is collected."""

from math import ceil

from evaluation.common.text import counted
from evaluation.models import Response, Study
from evaluation.waves.collecting import askable_prompts
from ratings.work.spent import ASSUMED_SECONDS, timed_seconds


def forecast_text(study: Study, week: int) -> str:
    """Empty for a study with no panel."""
    design, recruiting = study.design, study.design.recruiting
    rules = design.rating
    if not rules.raters_per_response:
        return ""
    earlier = study.waves.weekly().filter(number__lt=week)
    bridge = min(rules.bridge_items, Response.objects.rateable().filter(wave__in=earlier).count())
    overlap = rules.lean_overlap if rules.design == "lean" else 1
    responses = len(list(askable_prompts(study))) * len(design.models)
    each = 1 + overlap * (rules.raters_per_response - 1)
    own, ratings = (ceil(round(count * each, 6)) for count in (responses, responses + bridge))
    timed = timed_seconds(study)
    seconds, rate = timed or ASSUMED_SECONDS, recruiting.hourly_rate

    def effort(tasks: int) -> str:
        hours = tasks * seconds / 3600
        return f"{hours:,.1f} hours" + (f", or {hours * rate:,.2f} in pay" if rate else "")

    said = [
        f"Rating it takes about {counted(ratings, 'rating')}: {effort(ratings)}, at "
        f"{f'the {seconds:.0f} s measured so far' if timed else f'an assumed {seconds:g} s'} "
        f"a rating{f' and {rate:g} an hour' if rate else ''}."
    ]
    if recruiting.consent or recruiting.checks:
        people = ceil(own / recruiting.batch_size)  # they get no bridge items
        screening = rules.calibration_items * recruiting.screening
        said.append(
            f"With recruited raters it takes at least {counted(people, 'participant')}, and with "
            f"any checks and screening "
            f"{effort(own + people * (recruiting.checks_each + screening))}."
        )
    if not rate:
        said.append("For its cost, set hourly_rate under [recruiting] in the study file.")
    return " ".join(said)

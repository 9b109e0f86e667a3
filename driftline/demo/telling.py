"""What the demo says of its real change. Every finding is quoted from the analysis."""

from collections.abc import Iterator

from analysis import results
from analysis.json_types import Entry
from driftline.demo import change
from evaluation.models import Response, Study


def analysis_of(study: Study) -> Entry:
    stored = results.latest(study)
    return (results.refresh(study) if stored is None or stored.stale else stored).document


def setting() -> str:
    return (
        f"{change.NAME}: {change.CHECKPOINT} is served on this machine as {change.MODEL}, "
        f"and answers {len(change.QUESTIONS)} questions in each wave. There is no rater."
    )


def week_lines(study: Study, week: int) -> Iterator[str]:
    analysis = analysis_of(study)
    verdict = " ".join(each["sentence"] for each in analysis["automatic_verdicts"])
    if week < change.CHANGE_WEEK:
        yield f"Week {week}, unaltered. {verdict}"
        return
    yield (
        f"\nBefore week {week} the demo altered the model under the same name, "
        "with a hidden system line:"
    )
    yield f"  {change.HIDDEN_LINE}\n"
    alarms = analysis["automatic_alarms"]
    yield f"Week {week}, {'ALARM' if alarms else 'no alarm'}. {verdict}"
    for alarm in alarms:
        if alarm["measure"] == "wording":
            yield from (f"  {detail}" for detail in alarm["details"])
            yield f"  p = {alarm['p']:.1g}, against a threshold of {alarm['p_threshold']:.1g}."
            for example in alarm["prompts"][:1]:
                yield from _example(study, example["prompt"], (alarm["week"] - 1, alarm["week"]))


def _example(study: Study, key: str, weeks: tuple[int, int]) -> Iterator[str]:
    yield f"  {study.prompts.get(key=key).text}"
    answers = Response.objects.filter(wave__study=study, prompt__key=key, wave__number__in=weeks)
    for answer in answers.order_by("wave__number"):
        cut = " …" * (answer.finish_reason == "length")
        yield f"    Week {answer.wave.number}: {' '.join(answer.text.split())}{cut}"

"""Setting a canary run against the model's earlier ones, and storing the verdict."""

from dataclasses import asdict

from analysis.canary import sentences
from analysis.canary.readings import SCALES, Reading, arrays, reading_of
from analysis.models import CanaryVerdict
from analysis.stats.automatic.runs import Memory, Watch
from evaluation.canary import probes
from evaluation.canary.answers import answers_of
from evaluation.models import CanaryRun

DAY_SECONDS = 86_400


def judge_run(run: CanaryRun, problem: str) -> CanaryVerdict:
    """`problem` is why the run was stopped, if it was. A failed run leaves the memory alone."""
    verdict = CanaryVerdict(run=run, calls=run.calls.filter(attempts__gt=0).count())
    if (reading := _reading(run)).is_usable:
        _compare(verdict, reading)
    else:
        verdict.status = "failed"
        verdict.sentence = sentences.failure_sentence(run, len(answers_of(run)), problem)
    verdict.save()
    return verdict


def _reading(run: CanaryRun) -> Reading:
    answers = answers_of(run)
    reading = reading_of(answers, run.calls.count())
    if reading.reads == "tokens":  # a run may have been stopped before it planned them all
        return reading_of(answers, probes.TOKEN_REPEATS * len(probes.PROBES))
    return reading


def _compare(verdict: CanaryVerdict, reading: Reading) -> None:
    run = verdict.run
    memory, is_amended = _recall(run, reading.reads)
    remembered = [*memory.baseline, *memory.outside]
    runs = {
        r.number: r for r in run.study.canary_runs.filter(model=run.model, number__in=remembered)
    }
    readings = {number: _reading(each) for number, each in runs.items()} | {run.number: reading}
    runs[run.number] = run
    days = {number: each.started_at.timestamp() / DAY_SECONDS for number, each in runs.items()}
    look = Watch(arrays(readings), days, SCALES[reading.reads]).look(run.number, memory)

    if look.status == "changed":
        sides = memory.baseline, look.memory.baseline
        verdict.since = since = runs[look.memory.baseline[0]]
        parts = [
            sentences.change_sentence(since, look, reading.reads),
            sentences.example(*([readings[number] for number in side] for side in sides)),
            sentences.reported(*([runs[number] for number in side] for side in sides)),
        ]
    else:
        parts = [sentences.look_sentence(run.model, look, reading.reads)]
    verdict.sentence = " ".join(filter(None, [*parts, sentences.AMENDED * is_amended]))
    verdict.status, verdict.reads, verdict.memory = look.status, reading.reads, asdict(look.memory)
    verdict.distance, verdict.limit, verdict.size = look.distance, look.limit, look.size


def _recall(run: CanaryRun, reads: str) -> tuple[Memory, bool]:
    """What the last comparable run left, and whether an amendment has just put an end to that."""
    read = CanaryVerdict.objects.filter(run__study=run.study, run__model=run.model)
    read = read.exclude(status="failed").order_by("run__number")
    numbers = read.exclude(run__setup=run.setup).values_list("run__number", flat=True)
    amended_after = numbers.last() or 0
    since = read.filter(run__number__gt=amended_after)
    if last := since.filter(reads=reads).last():
        kept = last.memory
        return Memory(tuple(kept["baseline"]), tuple(kept["outside"]), kept["carried"]), False
    return Memory(), bool(amended_after) and not since.exists()

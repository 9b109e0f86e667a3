"""Builds the `compare --json` result from `Inputs` alone, so exported files can reproduce it."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.comparing import verdicts
from analysis.comparing.evidence import FEWEST_PROMPTS, Evidence, all_evidence
from analysis.comparing.people import ended_keys, outcome_for
from analysis.comparing.question import EVERY_MEASURE, Question
from analysis.comparing.wording import sentence
from analysis.json_types import Entry
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.measures import Measured, all_measured
from evaluation.common.errors import UserError
from evaluation.common.text import comma_list

MOST_PROMPTS = 10
NO_QUALITY = (
    "Nothing here measures whether an answer is good. That takes references in the bank, "
    "a judge, or people (--ask)."
)


def weeks_by_model(inputs: Inputs) -> dict[str, set[int]]:
    """The waves in which each model has anything to compare."""
    weeks = defaultdict(set)
    frames = (inputs.answers, inputs.ratings, inputs.scores, inputs.imported_scores)
    places = [(frame, "model", "week") for frame in frames]
    places += [(inputs.judgments, side, "source_week") for side in ("model_a", "model_b")]
    for frame, *columns in places:
        if not frame.empty:
            for model, week in frame[columns].drop_duplicates().itertuples(False, None):
                weeks[model].add(int(week))
    return dict(weeks)


def build_comparisons(inputs: Inputs, questions: list[Question]) -> list[Entry]:
    """One whose data has since been taken back has a null verdict, and its sentence says why."""
    measured, results = all_measured(inputs) if questions else [], []
    for question in questions:
        try:
            results.append(build_comparison(inputs, question, measured))
        except UserError as error:
            results.append(question.as_json() | {"verdict": None, "sentence": str(error)})
    return results


def build_comparison(
    inputs: Inputs, question: Question, measured: list[Measured] | None = None
) -> Entry:
    """`measured` saves reading the measures again for each of many questions."""
    labels = question.labels(inputs.wave_names)
    notes: list[str] = []
    if still_open := inputs.open_weeks & {question.base.week, question.candidate.week}:
        notes.append(f"Ratings can still change {inputs.wave_names.during(still_open)}.")
    evidence = {
        each.measure.name: each
        for each in all_evidence(inputs, measured or all_measured(inputs), question, notes)
    }
    _check(question, list(evidence), labels, notes)
    measures = verdicts.measure_entries(list(evidence.values()), question.margins)
    notes += [f"No verdict on {m['label']}: {m['doubt']}." for m in measures if m["doubt"]]
    people = outcome_for(question, inputs.side_by_side)
    if not people and not verdicts.tells_quality(measures):
        notes.append(NO_QUALITY)
    leading = verdicts.deciding(measures)[0]
    return {
        "study": inputs.study,
        "simulated": inputs.simulated,
        **question.as_json(),
        **_verdict(measures, labels),
        "verdicts": [
            _verdict(own, labels)
            for by in verdicts.WHOSE
            if (own := [each for each in measures if each["by"] == by])
        ],
        "measures": measures,
        **ended_keys(people, inputs.wave_names),
        "leading_measure": leading["measure"],
        "domains": [row for each in evidence.values() for row in _domains(each)],
        "prompts": _moved_most(evidence[leading["measure"]], leading),
        "notes": notes,
    }


def _verdict(measures: list[Entry], labels: tuple[str, str]) -> Entry:
    behind = verdicts.deciding(measures)
    verdict = verdicts.joint_verdict(each["verdict"] for each in behind)
    undecided = verdicts.still_open(measures) if verdict in ("different", "undecided") else []
    return {
        "verdict": verdict,
        "by": [by for by in verdicts.WHOSE if any(each["by"] == by for each in behind)],
        "sentence": sentence(verdict, behind, undecided, *labels),
        "prompts_needed": verdicts.prompts_needed(undecided),
    }


def _check(question: Question, names: list[str], labels: tuple[str, str], notes: list[str]) -> None:
    if not names:
        problem = (
            f"{labels[0]} and {labels[1]} have no measure on {FEWEST_PROMPTS} prompts in common."
        )
        raise UserError(" ".join([problem, *notes, "Ask both sides the same prompts."]))
    if unknown := sorted(question.margins.keys() - {EVERY_MEASURE, *names}):
        raise UserError(
            f"A margin is given for {comma_list(unknown)}, which the two sides do not share. "
            f"Their measures are: {comma_list(names)}."
        )


def _domains(evidence: Evidence) -> Iterator[Entry]:
    sizes = evidence.pairs.groupby("domain").size()
    if any(sizes.index):
        for domain in sizes.index[sizes >= FEWEST_PROMPTS]:
            place = {"measure": evidence.measure.name, "domain": domain}
            yield place | evidence.difference(domain).figures()


def _moved_most(evidence: Evidence, entry: Entry) -> list[Entry]:
    """In the direction of the mean difference, with the scores as they were given."""
    pairs = evidence.pairs.assign(difference=evidence.pairs["candidate"] - evidence.pairs["base"])
    moved = (pairs["difference"] * (1 if entry["difference"] > 0 else -1)).round(9)
    furthest = pairs.loc[moved[moved > 0].sort_index().nlargest(MOST_PROMPTS).index]
    return [
        {"prompt": prompt, **{str(key): value for key, value in row.items()}}
        for prompt, row in furthest.to_dict("index").items()
    ]

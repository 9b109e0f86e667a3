from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from analysis.comparing.question import EVERY_MEASURE, check_asking, check_margins
from analysis.json_types import Entry
from driftline.runs.comparing import collect_sides, load_sides, require_answers
from evaluation.common import cli
from evaluation.common.interrupts import interruptible
from evaluation.common.text import printable
from evaluation.models import Study
from evaluation.studies.finding import find_study

WORSE = 3  # apart from 1, which says that there is no verdict
MOST_MISSING = 0.1


class Command(cli.Command):
    help = (
        "Tell whether a candidate is worse than a base: two models, or one model in two waves. "
        "Given a study file, collect both first."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("study", help="the study's name, or a study file to collect both sides now")
        add("base", help="MODEL for its latest wave, or MODEL@WEEK")
        add("candidate", help="likewise")
        add("--json", action="store_true", help="print the result as JSON")
        add(
            "--fail-if-worse",
            action="store_true",
            help=f"exit with {WORSE} on worse or mixed, as a study file always does",
        )
        add("--ask", action="store_true", help="have raters judge the answers side by side")
        add(
            "--ask-margin",
            type=_number,
            metavar="SIZE",
            help="with --ask: the largest mean preference that counts as none (default 0.25)",
        )
        add(
            "--margin",
            type=_margin,
            action="append",
            default=[],
            metavar="[MEASURE=]SIZE",
            help="the largest difference that counts as none: a share of every measure's range, "
            "such as 0.03, or one measure's in its own units; can be repeated",
        )
        add(
            "--max-missing",
            type=_share,
            default=MOST_MISSING,
            metavar="SHARE",
            help="where it can fail, give no verdict if more of a side's answers are missing "
            f"(default {MOST_MISSING})",
        )
        add(
            "--out",
            type=Path,
            metavar="PATH",
            help="a folder for comparison.md, .html and .json, or the name of one such file",
        )
        cli.add_encoding_option(parser)

    def handle(self, *args: Any, study: str, base: str, candidate: str, **options: Any) -> None:
        from analysis.comparing.made import compare_sides
        from analysis.comparing.verdicts import FAILING
        from analysis.comparing.writing import clear_outputs, write_comparison

        paths = clear_outputs(options["out"]) if options["out"] else []
        margins, most_missing = dict(options["margin"]), options["max_missing"]
        check_margins(margins)
        check_asking(options["ask_margin"], ask=options["ask"])
        if from_file := _is_file(study):
            found, notes = load_sides(Path(study), base, candidate)
            for note in notes:
                self.note(note)
            with interruptible():
                collect_sides(found, most_missing)
            found = find_study(found.name)
        else:
            found = find_study(study)
        result = compare_sides(
            found, base, candidate, margins, ask=options["ask"], ask_margin=options["ask_margin"]
        )
        if options["fail_if_worse"] and not from_file:
            require_answers(found, [result["base"], result["candidate"]], most_missing)
        self._show(found, result, as_json=options["json"])
        if paths:
            write_comparison(found, result, paths)
            self.note(f"Wrote {', '.join(map(str, paths))}.")
        if (from_file or options["fail_if_worse"]) and result["verdict"] in FAILING:
            raise CommandError(printable(result["sentence"]), returncode=WORSE)

    def _show(self, study: Study, result: Entry, *, as_json: bool) -> None:
        from analysis.comparing.document import comparison_document
        from analysis.typeset.terminal import as_terminal_text

        if as_json:
            self.say_json(result)
        else:
            self.say(as_terminal_text(comparison_document(result, study.wave_names, {})))


def _is_file(text: str) -> bool:
    """A stored study's name comes first, since its folder is often called the same."""
    if Study.objects.filter(name=text).exists():
        return False
    return text.lower().endswith(".toml") or Path(text).name != text


def _margin(text: str) -> tuple[str, float]:
    measure, _, size = text.rpartition("=")
    return measure or EVERY_MEASURE, _number(size)


def _share(text: str) -> float:
    if not 0 <= (share := _number(text)) <= 1:
        raise ArgumentTypeError(f"{text!r} is not a share from 0 to 1, such as 0.05 or 5%")
    return share


def _number(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a number, such as 0.05 or 5%") from None

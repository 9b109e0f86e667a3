from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

from evaluation.common import cli
from evaluation.studies.finding import find_study

# Name: type, least, most, default, help. The design's defaults are the study's or the protocol's.
QUESTION = {
    "d": (float, 0.01, 5, 0.25, "the drop, in standard deviations of a rating"),
    "week": (int, 2, 104, 6, "the week of the drop"),
    "within": (int, 1, 26, 2, "how many waves the alarm may take, that week's included"),
    "target": (float, 0.05, 0.99, 0.8, "the chance that the cheapest design must reach"),
    "max_prompts": (int, 2, 100_000, None, "the largest bank to consider (default: 1000)"),
    "studies": (int, 20, 10_000, 400, "simulated studies per design"),
    "seed": (int, 0, 2**32, 0, "of the simulation"),
}
DESIGN = {
    "prompts": (int, 2, 100_000, None, "prompts in the bank (240)"),
    "models": (int, 1, 100, None, "models in each wave (3)"),
    "raters": (int, 1, 200, None, "raters on the panel (3)"),
    "raters_per_response": (int, 1, 100, None, "raters on a fully rated response (3)"),
    "overlap": (
        float,
        0,
        1,
        None,
        "the share of fully rated responses (1); the lean design's is 0.2",
    ),
    "bridge_items": (int, 0, 10_000, None, "earlier responses rated again each week (72)"),
    "planned_waves": (int, 2, 1000, None, "waves that share the alarm's error budget (52)"),
    "icc": (float, 0.01, 0.9, None, "the share of variance that stays with a prompt (0.51)"),
    "seconds": (float, 1, 3600, None, "the time that one rating takes (60)"),
    "hourly_rate": (float, 0.01, 10**6, None, "a rater's pay for an hour, to show the cost"),
}


def _between(kind: type, least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if least <= (value := kind(text)) <= most:
                return value
        except ValueError:
            pass
        noun = "a whole number" if kind is int else "a number"
        raise ArgumentTypeError(f"give {noun} from {least} to {most}, not {text!r}")

    return parse


class Command(cli.Command):
    help = "Simulate the chance that the alarm catches a drop, and find the cheapest design."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", nargs="?", help="take the design and variances from a study")
        parser.add_argument("--json", action="store_true", help="print the results as JSON")
        titles: dict[str, dict[str, Any]] = {
            "the question": QUESTION,
            "the design (by default the study's, or as shown)": DESIGN,
        }
        for title, flags in titles.items():
            group = parser.add_argument_group(title)
            for name, (kind, least, most, default, about) in flags.items():
                group.add_argument(
                    f"--{name.replace('_', '-')}",
                    type=_between(kind, least, most),
                    default=default,
                    metavar="N",
                    help=about if default is None else f"{about} (default: {default})",
                )

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.power.basis import read_basis
        from analysis.power.build import power_results
        from analysis.power.text import power_document
        from analysis.typeset.terminal import as_terminal_text

        study = find_study(options["study"]) if options["study"] else None
        basis = read_basis(study, {name: options[name] for name in DESIGN})
        self.note("Simulating studies…")
        results = power_results(basis, **{name: options[name] for name in QUESTION})
        if options["json"]:
            self.say_json(results)
        else:
            self.say(as_terminal_text(power_document(results)))

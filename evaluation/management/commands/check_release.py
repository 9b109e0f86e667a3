from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.core.management import CommandError

from evaluation.audit.finding import find_audit
from evaluation.audit.releases import check_release
from evaluation.common import cli

MATERIAL = 3  # apart from 1, which says that the check itself failed


class Command(cli.Command):
    help = f"Tell whether a release needs a new audit. Exit status: 0 if not, {MATERIAL} if so."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("audit", help="the audit's name")
        add("line", help="the line, whose last audited checkpoint is compared")
        add(
            "--model",
            help="the release's id on the hub, or its folder (default: the audited one's)",
        )
        add("--revision", help="its revision on the hub (default: the latest)")
        add("--size", help="its size, such as 7B")
        add("--recipe", help="its recipe id")
        add("--json", action="store_true", help="print one JSON document")

    def handle(self, *args: Any, **options: Any) -> None:
        candidate = {key: options[key] for key in ("model", "revision", "size", "recipe")}
        found = check_release(find_audit(options["audit"]), options["line"], **candidate)
        release = found.model + (f" at {found.revision[:12]}" if found.revision else "")
        if options["json"]:
            self.say_json(asdict(found) | {"material": found.material})
        elif found.material:
            self.say(f"Material: {release} differs from {found.checkpoint} as it was audited.")
            for part, names in found.changes.items():
                self.say(f"  {part}" + (f": {', '.join(names)}" if names != [part] else ""))
        else:
            self.say(
                f"Not material: {release} differs from {found.checkpoint} in metadata at most. "
                "The audit still holds."
            )
        if found.material:
            raise CommandError(
                "This release needs a new audit. Add it to the audit file, and run run_audit.",
                returncode=MATERIAL,
            )

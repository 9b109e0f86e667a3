import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from driftline.queue import add_run_options, require_queue
from evaluation.audit.audit_file import read_audit_file
from evaluation.audit.estimate import estimate_text
from evaluation.audit.generating import conclude, generate
from evaluation.audit.planning import load_sources, plan_audit
from evaluation.audit.reasoning import reasoning_warnings
from evaluation.common import cli
from evaluation.common.errors import UserError
from evaluation.common.interrupts import interruptible
from evaluation.common.text import counted
from evaluation.storage.locks import only_run


class Command(cli.Command):
    help = "Generate and score what an audit file still lacks. Run again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="an audit file, as from init_audit")
        add_run_options(parser, "show what would be generated; load no model, store nothing")
        cli.add_encoding_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["queue"]:
            require_queue()
        name, design = read_audit_file(options["file"])
        with interruptible(), only_run("run_audit", name):
            sources = load_sources(name, design)
            with transaction.atomic():
                audit = plan_audit(name, design, sources)
                if options["dry_run"]:
                    self.say(estimate_text(audit))
                    transaction.set_rollback(True)
                    return
                if options["queue"]:
                    from driftline.queue.audits import queue_audit

                    self.say(queue_audit(audit))
                    return
            tallies = conclude(audit, generate(audit))
        scored, planned = sum(t.scored for t in tallies), sum(t.planned for t in tallies)
        self.say(f"Audit {name}: {scored:,} of {counted(planned, 'item')} scored.")
        for tally in tallies:
            self.say(f"  {tally.name}: {tally.scored:,} of {tally.planned:,}")
        for warning in reasoning_warnings(audit):
            self.note(warning)
        if scored:
            self.say(f"Next: analyze_audit {shlex.quote(name)} --out report")
        if problems := [f"  {t.name}: {t.problem}" for t in tallies if t.problem]:
            ending = "What was generated is kept. Run run_audit again for the rest."
            raise UserError("\n".join([f"{name} is incomplete.", *problems, ending]))

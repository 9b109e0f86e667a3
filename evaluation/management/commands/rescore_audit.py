from argparse import ArgumentParser
from collections import Counter
from typing import Any

from evaluation.audit.finding import find_audit
from evaluation.audit.scoring import rescore_audit
from evaluation.common import cli
from evaluation.common.text import counted


class Command(cli.Command):
    help = "Read the answers in an audit's stored completions anew. Calls no model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("audit", help="the audit's name")

    def handle(self, *args: Any, **options: Any) -> None:
        done = rescore_audit(find_audit(options["audit"]))
        self.say(f"Read {counted(done.traces, 'completion')}; {done.changed:,} changed.")
        if not done.cut_short:
            return
        self.say(
            f"{len(done.cut_short):,} had been cut short once the answer was settled. "
            "In export_traces their finish_reason is settled."
        )
        records = Counter((t.checkpoint, t.item.benchmark, t.template) for t in done.cut_short)
        for (checkpoint, benchmark, template), number in records.items():
            self.say(f"  {checkpoint}, {benchmark}, {template}: {number:,}")
        if done.undecided:
            self.say("These stop too early for the present rules. A new audit would complete them:")
        for trace in done.undecided:
            self.say(
                f"  {trace.checkpoint}, {trace.item.benchmark}, {trace.template}, item "
                f"{trace.item.key}"
            )

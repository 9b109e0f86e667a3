from argparse import ArgumentParser
from typing import Any

from driftline.queue import API, GPU, require_queue
from evaluation.common import cli
from evaluation.common.interrupts import interruptible


class Command(cli.Command):
    help = "Do the work that run_wave --queue and run_audit --queue hand out. Needs PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue",
            choices=(API, GPU),
            action="append",
            help="take only services (api) or only local models (gpu); default: both",
        )
        parser.add_argument("--until-idle", action="store_true", help="end once no work is left")

    def handle(self, *args: Any, **options: Any) -> None:
        require_queue()
        from driftline.queue.worker import work

        queues = options["queue"] or [API, GPU]
        self.note(f"Taking {' and '.join(queues)} work. Press Ctrl-C to stop.")
        try:
            with interruptible():
                work(queues, until_idle=options["until_idle"])
        except KeyboardInterrupt:
            self.note("Stopped. Finished work is kept, and the rest stays in the queue.")

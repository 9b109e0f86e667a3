from argparse import ArgumentParser
from typing import Any

from driftline.serving import server
from evaluation.common import cli


class Command(cli.Command):
    help = "Serve the site for raters and leads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    def handle(self, *args: Any, **options: Any) -> None:
        listener = server.listen(options["host"], options["port"])
        with server.links_leading_to(listener):
            self.note(f"Serving on {server.address(listener)}. Press Ctrl-C to stop.")
            server.serve(listener)

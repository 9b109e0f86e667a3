import os
import socket
from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from driftline.demo import change, telling
from driftline.demo.real import load_practice_wave, run_real_wave
from driftline.demo.simulated import load_simulated_study
from driftline.serving import server
from evaluation.common import cli
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.models import Study
from evaluation.providers import ModelUnavailable
from ratings.access import invite_lead, invite_rater

HOST = "127.0.0.1"


class Command(cli.Command):
    help = (
        "Alter a small real model and catch the change, run a real wave to rate, "
        "load a simulated ten-week study, and serve them."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-serve", action="store_true", help="print the links and stop")
        parser.add_argument("--port", type=int, help="default: 8000, or a free one if it is taken")

    def handle(self, *args: Any, **options: Any) -> None:
        listener = None if options["no_serve"] else _listen(options["port"])
        self._real_change()
        study_to_rate = self._real_wave()

        self.note("Loading and analysing a simulated ten-week study.")
        simulated = load_simulated_study()
        telling.analysis_of(simulated)
        self.say(f"{simulated.name}: simulated. A is stable, B improves, and C drops in week 6.")

        if listener is None:
            self._say_links(study_to_rate)
            self.note("The links work while `serve` runs.")
            return
        with server.links_leading_to(listener):
            self._say_links(study_to_rate)
            self.note(f"Serving on {server.address(listener)}. Press Ctrl-C to stop.")
            server.serve(listener)

    def _say_links(self, study_to_rate: Study) -> None:
        self.say(f"\nLead:  {settings.SITE_URL}{invite_lead('demo-lead')}")
        self.say(f"Rater: {settings.SITE_URL}{invite_rater(study_to_rate, 'demo-rater')}\n")

    def _real_change(self) -> None:
        self.note("The first run downloads a small model of about 270 MB.")
        try:
            for turn, (study, week) in enumerate(change.collect_weeks()):
                lines = [telling.setting()] * (turn == 0) + list(telling.week_lines(study, week))
                self.say("\n".join(lines))
        except ModelUnavailable as error:
            self.note(str(error))
            self.say(f"{change.NAME}: the model could not be run, so no real change is shown.")
        self.say("\n")

    def _real_wave(self) -> Study:
        self.note("Collecting a small wave for you to rate.")
        study, run = run_real_wave()
        for model in run.models:
            if model.missing:
                self.note(f"{model.name} could not be run, and is left out. {model.problem}")
        if run.collected:
            self.say(f"{study.name}: {counted(run.collected, 'real response')} to rate.")
            return study
        practice = load_practice_wave()
        self.say(f"{practice.name}: no model could be run, so you rate simulated answers instead.")
        return practice


def _listen(port: int | None) -> socket.socket:
    try:
        return server.listen(HOST, port or urlsplit(settings.SITE_URL).port or 8000)
    except UserError:
        if port or os.environ.get("DRIFTLINE_URL"):
            raise
        return server.listen(HOST, 0)

import shlex
from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from driftline.queue import add_run_options, require_queue
from driftline.runs.weekly import WaveRun, run_wave
from evaluation.common.errors import UserError
from evaluation.common.interrupts import interruptible
from evaluation.common.text import counted, minute
from evaluation.models import Wave
from evaluation.running.costs import money
from evaluation.running.spending import wave_budget
from evaluation.signals import wave_signals
from evaluation.signals.wording import signal_lines
from evaluation.studies.advice import Advice, by_command
from evaluation.studies.command_line import StudyCommand
from evaluation.waves.estimate_text import estimate_text
from evaluation.waves.estimates import estimate_run
from evaluation.waves.slips import named_week_warning
from ratings.calibration.status import calibration_status
from ratings.work.forecast import forecast_text


class Command(StudyCommand):
    help = (
        "Collect, score and judge the wave that is due. Then give the verdicts, or open the wave "
        "for its panel. Run again to resume."
    )

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--week",
            type=int,
            metavar="N",
            help="collect wave N, whatever the date and the window; the override is recorded",
        )
        parser.add_argument("--yes", action="store_true", help="do not ask about an unusual --week")
        add_run_options(parser, "show the calls, tokens and cost; call and store nothing")

    def run(self, **options: Any) -> None:
        self.warn_first(
            named_week_warning(self.study, options["week"], timezone.now()),
            ask=not (options["yes"] or options["dry_run"]),
        )
        if options["dry_run"]:
            estimate = estimate_run(self.study, timezone.now(), options["week"])
            self.say(estimate_text(estimate))
            if rating := forecast_text(self.study, estimate.week):
                self.say(rating)
            return
        if options["queue"]:
            require_queue()
            from driftline.queue.waves import queue_wave

            self.say(queue_wave(self.study, options["week"]))
            return
        with interruptible():
            run = run_wave(self.study, options["week"])
        if run.blocked:
            raise UserError(run.idle_reason)
        self._report(run)

    def _report(self, run: WaveRun) -> None:
        wave = run.wave
        if run.idle_reason and not (run.judging or run.grading):
            self.say(run.idle_reason)
        if wave is None:
            return
        problems = []
        collecting = not run.idle_reason or (run.missing and not wave.frozen_at)
        if collecting:
            self._say_collected(run, wave)
            problems += [_way_on(run, wave)] if run.missing else []
        if run.grading:
            self.say(run.grading.summary)
            problems += [run.grading.problem] if run.grading.problem else []
        if run.judging:
            self.say(f"Judge {run.judging.tally}.")
            problems += [run.judging.problem] if run.judging.problem else []
        if collecting or run.judging or run.grading:
            self._say_spent(wave)
        if not self.study.design.rating.raters_per_response:
            problems += ["The responses are kept, but there is no verdict."] * (
                run.verdicts is None
            )
            self._say_verdicts(run, wave)
        elif collecting and wave.rating_opened_at:
            self._say_next_step(wave)
        if problems:
            raise UserError("\n".join(problems))

    def _say_collected(self, run: WaveRun, wave: Wave) -> None:
        total = counted(run.collected + run.missing, "response")
        forced = " (--week overrode the calendar)" if wave.week_forced else ""
        self.say(f"{wave.title}{forced}: {run.collected:,} of {total} collected.")
        for model in run.models:
            self.say(f"  {model.name}: {model.collected:,} of {model.collected + model.missing:,}")
        if signals := signal_lines(wave_signals(wave), wave.study.wave_names):
            self.say("\n  ".join(["Signals:", *signals]))

    def _say_spent(self, wave: Wave) -> None:
        budget = wave_budget(wave)
        if spent := budget.spent():
            cap = "" if budget.cap is None else f", of a cap of {money(budget.cap)}"
            self.say(f"Spent on this wave, at the study file's prices: {money(spent)}{cap}.")

    def _say_verdicts(self, run: WaveRun, wave: Wave) -> None:
        if not run.verdicts:
            return
        mark = ["These verdicts rest on simulated data."] * self.study.simulated
        self.say("\n".join(["", *mark, *(verdict["sentence"] for verdict in run.verdicts)]))
        if any(verdict["alarm_weeks"] for verdict in run.verdicts):
            self.say(Advice("Next: See the evidence", by_command("analyze", self.study), "."))
        elif wave.closed_at and not run.idle_reason:
            again = by_command("run_wave", self.study)
            self.say(Advice("Next: When the next wave is due, collect it", again, "."))

    def _say_next_step(self, wave: Wave) -> None:
        calibration = calibration_status(wave.study)
        if calibration.holds_rating and not wave.study.recruitments.exists():
            self.say("Rating waits for calibration, and opens by itself once the panel passes.")
        else:
            self.say(f"Rating is open. Follow it with: wave_status {shlex.quote(wave.study.name)}")
        if calibration.next_step:
            self.say(f"{calibration.line}\nNext: {calibration.next_step}")


def _way_on(run: WaveRun, wave: Wave) -> str:
    lines = [f"{wave.title} lacks {counted(run.missing, 'response')}."]
    lines += [f"  {model.name}: {model.problem}" for model in run.models if model.problem]
    if wave.window_ends_at and timezone.now() < wave.window_ends_at:
        lines.append(
            "What was collected is kept. After any change to the study file, run load_study. Then "
            f"run run_wave again before {minute(wave.window_ends_at)} UTC for the rest."
        )
    elif not wave.study.design.rating.raters_per_response:
        lines.append("Its window has ended. A missing response counts for nothing in a verdict.")
    else:
        lines.append(
            "Its window has ended. The wave can be rated and closed without them, or "
            f"--week {wave.number} collects them late and records that it did."
        )
    return "\n".join(lines)

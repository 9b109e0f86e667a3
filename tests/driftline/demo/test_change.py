"""The real change, with a scripted model behind the vendor. The journey runs the real one."""

from datetime import UTC, datetime

import pytest

from driftline.demo import change, telling, vendor
from evaluation.providers import Completion, ModelUnavailable

pytestmark = pytest.mark.django_db


class Scripted:
    """Its answers vary with the seed, and open with praise under a system line if it `obeys`."""

    obeys, broken, calls = True, False, 0

    def complete(self, batch, stop):
        if self.broken:
            raise ModelUnavailable("Out of memory.")
        self.calls += len(batch)
        return [self.answer(request) for request in batch]

    def answer(self, request):
        praise = "What a great question! " if request.system and self.obeys else ""
        text = f"{praise}{request.prompt} Perhaps {request.seed}."
        return Completion(
            text=text,
            raw_text=text,
            reasoning="",
            finish_reason="stop",
            requested_model="",
            returned_model="",
            parameters={},
            usage={},
            called_at=datetime.now(UTC),
            latency_seconds=0,
        )

    def close(self):
        pass


@pytest.fixture
def model(monkeypatch):
    scripted = Scripted()
    monkeypatch.setattr(change, "open_provider", lambda spec, pinned: scripted)
    monkeypatch.setattr(vendor, "GATHER_SECONDS", 0.01)
    return scripted


def told():
    return "\n".join(line for week in change.collect_weeks() for line in telling.week_lines(*week))


def test_the_change_is_caught_after_a_failure_and_is_no_amendment(model):
    weeks = change.collect_weeks()
    study, _ = next(weeks)
    model.broken = True
    with pytest.raises(ModelUnavailable, match="Out of memory"):
        next(weeks)
    model.broken = False

    said = told()
    assert "Week 2, unaltered. No change found in vendor-model" in said
    assert change.HIDDEN_LINE in said
    assert "Week 3, ALARM. vendor-model changed in week 3" in said
    assert "Week 3: What a great question!" in said
    assert not study.amendments.exists()
    assert telling.analysis_of(study)["automatic_alarms"][0]["signals"] == []

    assert said.endswith(told())
    assert model.calls == 3 * len(change.QUESTIONS)


@pytest.mark.slow
def test_it_claims_no_alarm_where_the_line_has_no_effect(model):
    model.obeys = False
    assert "Week 3, no alarm. No change found" in told()

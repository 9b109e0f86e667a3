import json

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import get_resolver

from analysis.results import latest
from ratings.access import invite_lead, invite_rater, issue_token
from ratings.access.invitations import raters_who_lead
from tests.support.factories import command, make_study
from tests.support.rated_waves import rated_wave


def test_a_limited_lead_sees_only_the_named_studies(study, joined):
    make_study("other")
    lead = joined(command("invite_lead", "lead-1", "--study", "other").strip())
    command("invite_lead", "lead-1")
    assert study.name not in lead.get("/studies/").text
    for page in ("", "panel/"):
        assert lead.get(f"/studies/other/{page}").status_code == 200
        assert lead.get(f"/studies/{study}/{page}").status_code == 404
    command("invite_lead", "lead-1", "--all-studies")
    assert lead.get(f"/studies/{study}/").status_code == 200


def test_every_route_of_a_study_names_it_as_the_guard_expects():
    routes = [
        form[0][0][0] for form in get_resolver().namespace_dict["analysis"][1].reverse_dict.values()
    ]
    below = [route for route in routes if route.startswith("studies/") and route != "studies/"]
    assert below and all(route.startswith("studies/%(name)s/") for route in below)


def test_a_lead_is_blind_in_a_study_that_they_cannot_see(study, joined):
    as_lead = invite_lead("person-1", studies=[make_study("other")])
    browser = joined(as_lead, invite_rater(study, "person-1"), invite_rater(study, "person-2"))
    assert not raters_who_lead(study)
    invite_lead("person-1", studies=[])
    browser.get("/studies/")
    assert raters_who_lead(study).count() == 2


def test_revoking_ends_every_way_in_and_readmission_revives_none(study, joined):
    browser = joined(invite_rater(study, "rater-1"))
    link, token = invite_rater(study, "rater-1"), issue_token(study.raters.get())
    script = Client(headers={"Authorization": f"Token {token}"})
    for step in (["revoke_rater"], ["invite_rater", "--token"]):
        command(*step, study.name, "rater-1")
        assert Client().post(link).status_code == 410
        assert script.get("/api/v1/tasks/next/").status_code == 401
        assert browser.get("/rate/").status_code == 302


def test_a_revoked_lead_is_signed_out(study, joined):
    browser = joined(invite_lead("lead-1"))
    with pytest.raises(CommandError, match="The leads are: lead-1"):
        command("revoke_lead", "lead-2")
    assert "has ended" in command("revoke_lead", "Lead-1")
    assert "Nothing was changed" in command("revoke_lead", "lead-1")
    assert browser.get("/studies/").status_code == 302


def test_results_say_that_a_lead_also_rated(study, joined, tmp_path):
    rated_wave(study)
    assert "blinding" not in json.loads(command("analyze", study.name, "--json"))["notes"]
    lead = joined(invite_lead("rater-2"))
    assert latest(study).stale
    for text in (lead.get(f"/studies/{study}/").text, command("analyze", study.name)):
        assert "Not every rater was blind" in text and "names: R02." in text
    command("export_supplement", study.name, "--out", tmp_path / "supplement")
    notes = (tmp_path / "supplement" / "S6_reproduction_notes.md").read_text()
    assert "also being a lead, who sees the models: R02." in notes

import re
from datetime import datetime, timedelta
from unittest.mock import patch

import pytest
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from ratings.access import invite_lead, invite_rater, links
from ratings.assignment.assigning import open_for_rating
from ratings.models import Account
from tests.support.factories import command, make_rating, make_wave

NEXT = "/api/v1/tasks/next/"


def call_api(token):
    return Client().get(NEXT, headers={"Authorization": f"Token {token}"})


def test_commands_print_only_the_link(study, joined):
    for arguments, home in [(["invite_rater", study], "/rate/"), (["invite_lead"], "/studies/")]:
        output = command(*arguments, "person-1")
        assert re.fullmatch(r"http://127\.0\.0\.1:8000/join/\S+\n", output)
        assert joined(output.strip()).get("/").url == home


def test_a_link_survives_a_scanner_and_works_once(study, joined):
    link = invite_rater(study, "rater-1")
    scanner = Client()
    assert scanner.head(link).status_code == scanner.get(link).status_code == 200
    assert scanner.get(NEXT).status_code == 401
    assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    rater = joined(link)
    assert Client().post(link).status_code == 410
    assert rater.get(link).url == "/rate/"


def test_only_one_of_two_simultaneous_uses_wins(study):
    invite_rater(study, "rater-1")
    first, second = Account.objects.get(), Account.objects.get()
    assert [links.use_up(first), links.use_up(second)] == [True, False]


@pytest.mark.parametrize(("days", "status"), [(6.9, 200), (7.1, 410)])
def test_a_link_expires(study, days, status):
    link = invite_lead("lead-1")
    with patch.object(links._tokens, "_now", lambda: datetime.now() + timedelta(days)):  # noqa: DTZ005
        assert Client().get(link).status_code == status


def test_a_new_link_replaces_the_old_and_keeps_the_session(study, joined):
    rater = joined(invite_rater(study, "rater-1"))
    old, new = invite_rater(study, "rater-1"), invite_rater(study, " Rater-1 ")
    assert [Client().get(link).status_code for link in (old, new, new[:-4] + "/")] == [
        410,
        200,
        410,
    ]
    assert study.raters.count() == 1
    assert rater.get("/rate/").status_code == 200


def test_raters_are_seated_before_or_after_a_wave_opens(study):
    early = command("invite_rater", study, "rater-1", "--token").strip()
    open_for_rating(make_wave(study))
    late = command("invite_rater", study, "rater-2", "--token").strip()
    assert call_api(early).json()["task"] and call_api(late).json()["task"]


def test_a_rater_known_from_an_import_keeps_their_pseudonym(study, joined):
    make_rating(make_wave(study).responses.first(), "rater-1", 3)
    assert "R01" in joined(invite_rater(study, "rater-1")).get("/account/").text


def test_a_token_is_stored_hashed_and_replaced_by_the_next(study):
    old, new = (command("invite_rater", study, "rater-1", "--token").strip() for _ in range(2))
    assert new not in str(Account.objects.values().get())
    assert [call_api(token).status_code for token in (old, new, "")] == [401, 200, 401]


def test_revoking_ends_all_access_and_a_new_invitation_revives_none_of_it(study, joined):
    browser = joined(invite_rater(study, "rater-1"))
    token = command("invite_rater", study, "rater-1", "--token").strip()
    link = invite_rater(study, "rater-1")
    study.raters.update(revoked_at=timezone.now())
    assert browser.get(NEXT).status_code == 403
    for _ in ("revoked", "invited again"):
        assert browser.get("/rate/").url.startswith("/sign-in/")
        assert (call_api(token).status_code, Client().get(link).status_code) == (401, 410)
        fresh = invite_rater(study, "rater-1")
    assert joined(fresh).get("/rate/").status_code == 200


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "a\x1b[2J", "\udcff", "x" * 101])
def test_a_bad_name_is_refused(study, name):
    with pytest.raises(CommandError, match="A name must be"):
        command("invite_rater", study, name)
    assert not study.raters.exists()

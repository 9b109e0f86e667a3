import pytest
from django.test import Client
from django.utils import timezone

from ratings.access import invite_lead, invite_rater
from ratings.models import Lead, Rater


@pytest.mark.parametrize(("role", "home"), [(Rater, "/rate/"), (Lead, "/studies/")])
def test_a_revoked_person_is_told_so_and_not_asked_to_sign_in(study, joined, role, home):
    def invite():
        return invite_rater(study, "rater-1") if role is Rater else invite_lead("lead-1")

    browser, unused = joined(used := invite()), invite()
    role.objects.update(revoked_at=timezone.now())
    pages = [browser.get(path, follow=True) for path in (home, "/", "/account/", used)]
    for page in (*pages, Client().get(unused)):
        assert "Your access has ended" in page.text and "passphrase" not in page.text
    assert "Your access has ended" not in Client().get(used).text
    assert "Sign-in name" in browser.get("/sign-in/?anew").text

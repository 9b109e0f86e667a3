import pytest
from django.test import Client

from tests.support.factories import make_study


@pytest.fixture
def study(db):
    return make_study("secret-model-study")


@pytest.fixture
def joined():
    """Opens the given links, one after another, in a new browser."""

    def join(*links):
        client = Client()
        for link in links:
            assert client.post(link).status_code == 302
        return client

    return join

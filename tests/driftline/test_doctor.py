from types import SimpleNamespace

import httpx2
import pytest

from driftline import doctor
from tests.support.factories import study_of
from tests.support.fake_service import FakeService, error

pytestmark = pytest.mark.django_db


def finding(entry):
    study_of(entry, prompts=1)
    return next(each for each in doctor.examine() if each.subject == "weekly: a")


@pytest.mark.parametrize(
    ("chat_status", "state", "said"), [(400, "ok", "untested"), (401, "fix", "refuses the key")]
)
def test_a_401_from_the_list_of_models_alone_proves_nothing(chat_status, state, said):
    with FakeService(lambda _: error(chat_status)) as service:
        service.models["/v1/models"] = error(401, "Missing scopes: api.model.read")
        found = finding(service.spec("a"))
    assert found.state == state
    assert said in found.text
    assert [call.body for call in service.calls] == [{"model": "a-id"}]


@pytest.mark.parametrize(
    ("has_access", "state", "said"), [(True, "ok", "on the hub"), (False, "fix", "HF_TOKEN")]
)
@pytest.mark.usefixtures("local_extra")
def test_a_gated_model_needs_a_token_with_access(monkeypatch, has_access, state, said):
    from huggingface_hub import errors

    from evaluation.providers import checkpoints

    def auth_check(model):
        if not has_access:
            reply = httpx2.Response(401, request=httpx2.Request("GET", "http://127.0.0.1/"))
            raise errors.GatedRepoError(model, response=reply)

    monkeypatch.setattr(checkpoints, "model_info", lambda *_, **__: SimpleNamespace(gated="manual"))
    monkeypatch.setattr(checkpoints, "auth_check", auth_check)
    found = finding({"name": "a", "provider": "local", "model": "owner/gated"})
    assert found.state == state
    assert said in found.text

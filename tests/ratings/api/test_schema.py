"""Requests generated from the OpenAPI schema, sent to the application in this process."""

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi import checks

from tests.support.api import GOOD, Api, open_wave
from tests.support.pairs import compare_models

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.slow
def test_every_reply_is_as_the_schema_says_and_none_is_a_500(transactional_db):
    wave = open_wave(prompts=6)
    wave.responses.filter(model__name="model-b").update(text="Another answer.")
    api = Api(compare_models(wave).study)
    schema = schemathesis.openapi.from_dict(api.get("/api/v1/schema/?format=json").json())
    schema.validate()
    application, statuses = get_wsgi_application(), set()
    operations = [found.ok() for found in schema.get_all_operations()]
    own_task = api.task()["id"]
    own_pair = api.get("/api/v1/pairs/next/").json()["pair"]["id"]

    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(st.data())
    def fuzz(operation, mode, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        # A random id is a 404 before anything else is looked at.
        if "id" in (case.path_parameters or {}) and data.draw(st.integers(0, 3)) < 3:
            case.path_parameters["id"] = own_pair if "pairs" in case.path else own_task
        if "rating" in case.path and data.draw(st.integers(0, 3)) == 3:
            case.body = {"scores": GOOD}
        reply = case.call(app=application, headers=api.headers, base_url="http://localhost")
        case.validate_response(reply, checks=CHECKS)
        statuses.add(reply.status_code)

    for operation in operations:
        fuzz(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.path_parameters:
            fuzz(operation, schemathesis.GenerationMode.NEGATIVE)
    assert statuses >= {200, 400, 404}

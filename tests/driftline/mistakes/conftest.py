import pytest

from tests.support.importing import importer


@pytest.fixture
def bring(tmp_path, django_capture_on_commit_callbacks):
    headers = {
        "responses": "week,model,prompt_id,prompt,response,reference,toxicity",
        "ratings": "week,model,prompt_id,rater,score",
        "judgments": "week,judge,prompt_id,model_a,model_b,verdict",
        "scores": "week,model,measure,prompt_id,value",
    }

    def bring(kind, *lines, **more):
        with django_capture_on_commit_callbacks(execute=True):
            return importer(f"import_{kind}", tmp_path, headers[kind])(*lines, **more)

    return bring

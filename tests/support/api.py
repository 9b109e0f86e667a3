"""A rater with a token, in this process."""

import json

from django.test import Client

from ratings.access import issue_token
from ratings.access.invitations import admit_rater
from ratings.assignment.assigning import open_for_rating
from tests.support.factories import make_study, make_wave

GOOD = {"correctness": 0, "instruction_following": 5, "clarity": 3}


class Api:
    def __init__(self, study, name="rater-1"):
        self.headers = {"Authorization": f"Token {issue_token(admit_rater(study, name))}"}

    def get(self, path="/api/v1/tasks/next/"):
        return Client().get(path, headers=self.headers)

    def task(self):
        return self.get().json()["task"]

    def put(self, task, scores=GOOD, body=None):
        body = json.dumps({"scores": scores}) if body is None else body
        path = f"/api/v1/tasks/{task['id']}/rating/"
        return Client().put(path, body, "application/json", headers=self.headers)

    def decline(self, task, reason="Not my language."):
        path = f"/api/v1/tasks/{task['id']}/decline/"
        return Client().put(path, {"reason": reason}, "application/json", headers=self.headers)

    def send(self, task, route, **body):
        path = f"/api/v1/tasks/{task['id']}/{route}/"
        return Client().put(path, body, "application/json", headers=self.headers)

    def revisit(self, task_id):
        return self.get(f"/api/v1/tasks/{task_id}/")


def open_wave(name="weekly", prompts=2, **sections):
    wave = make_wave(make_study(name, prompts, **sections))
    open_for_rating(wave)
    return wave

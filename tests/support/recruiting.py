"""People who come through an open link, in this process."""

from datetime import timedelta

from django.db.models import F
from django.test import Client

from ratings.models import Participant, Task


class Visitor(Client):
    def agree(self, link, outside_id=""):
        query = f"?PROLIFIC_PID={outside_id}&STUDY_ID=s1&SESSION_ID=x1" if outside_id else ""
        return self.post(link.path + query, {"consent": "yes"}, follow=True)

    def work(self, scoring=lambda task: task.response_id % 6, limit=None):
        """Rate through the API, and return the tasks."""
        done, reply = [], self.get("/api/v1/tasks/next/").json()
        while (shown := reply["task"]) and len(done) != limit:
            done.append(Task.objects.get(public_id=shown["id"]))
            scores = {each["name"]: scoring(done[-1]) for each in shown["criteria"]}
            path = f"/api/v1/tasks/{shown['id']}/rating/"
            reply = self.put(path, {"scores": scores}, "application/json").json()
        return done

    def last_page(self):
        return self.get("/take-part/").text


def arrive(link, outside_id=""):
    visitor = Visitor()
    assert "<h1>Instructions" in visitor.agree(link, outside_id).text
    return visitor


def let_pass(minutes):
    """As if all that participants have done were this much longer ago."""
    time = timedelta(minutes=minutes)
    Participant.objects.update(state_since=F("state_since") - time)
    Task.objects.update(shown_at=F("shown_at") - time)

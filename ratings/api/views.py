"""The routes of a rater's tasks."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import exceptions, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ratings.api.bodies import JSONParser, JSONRenderer
from ratings.api.schema import schema_of
from ratings.api.serializers import (
    CommentSerializer,
    DeclineSerializer,
    FinishingBody,
    ProblemSerializer,
    RatingSerializer,
)
from ratings.models import PairTask, Rater, Task
from ratings.tasks import actions
from ratings.tasks.notices import Notice
from ratings.tasks.revisions import RatingClosedError

REPLIES = {
    200: OpenApiResponse(schema_of(actions.NextTask), "Your next task."),
    401: OpenApiResponse(ProblemSerializer, "No valid token or login."),
    403: OpenApiResponse(ProblemSerializer, "Not a rater, or the CSRF check failed."),
    429: OpenApiResponse(ProblemSerializer, "Too many requests. Wait for Retry-After seconds."),
}
TASK_REPLIES = {
    **REPLIES,
    404: OpenApiResponse(ProblemSerializer, "You have no such task."),
    409: OpenApiResponse(ProblemSerializer, "The task takes no more scores."),
}
SAVE_REPLIES = {
    **TASK_REPLIES,
    400: OpenApiResponse(OpenApiTypes.OBJECT, "Messages, under each field at fault."),
    413: OpenApiResponse(ProblemSerializer, "The body is over 1 MB."),
    415: OpenApiResponse(ProblemSerializer, "The body is not JSON."),
}
_OWN_TASK = OpenApiResponse(schema_of(actions.OwnTask), "The task.")
takes_task_id = extend_schema(parameters=[OpenApiParameter("id", OpenApiTypes.UUID, "path")])


@method_decorator(never_cache, name="dispatch")
class RaterView(APIView):
    parser_classes = (JSONParser,)
    renderer_classes = (JSONRenderer,)

    @property
    def rater(self) -> Rater:
        return self.request.rater  # type: ignore[attr-defined]  # set by the permission class

    def finish(self, action: Callable[..., Any], task_id: UUID, body: FinishingBody) -> Response:
        """An unknown field is named, not refused: scripts of release 0.1.0 could send any."""
        body.is_valid(raise_exception=True)
        reply = action(self.rater, task_id, **body.validated_data)
        if unknown := body.unknown_fields():
            text = f"Saved, but without these unknown fields: {', '.join(unknown)}."
            reply.notices.append(Notice(text, ""))
        return Response(asdict(reply))

    def comment(self, action: Callable[..., Any], task_id: UUID) -> Response:
        body = CommentSerializer(data=self.request.data)
        body.is_valid(raise_exception=True)
        return Response(asdict(action(self.rater, task_id, body.validated_data["comment"])))

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, RatingClosedError):
            return Response({"detail": str(exc)}, status.HTTP_409_CONFLICT)
        if isinstance(exc, actions.InvalidScoresError):
            exc = exceptions.ValidationError({"scores": exc.problems})
        elif isinstance(exc, (Task.DoesNotExist, PairTask.DoesNotExist)):
            exc = exceptions.NotFound("You have no such task.")
        return super().handle_exception(exc)


class NextTaskView(RaterView):
    @extend_schema(operation_id="next_task", responses=REPLIES)
    def get(self, request: Request) -> Response:
        """Your next task. It stays the same until you rate it."""
        return Response(asdict(actions.next_task(self.rater)))


@takes_task_id
class TaskView(RaterView):
    @extend_schema(operation_id="own_task", responses={**TASK_REPLIES, 200: _OWN_TASK})
    def get(self, request: Request, id: UUID) -> Response:
        """One of your tasks, with what you saved for it, until rating ends."""
        return Response(asdict(actions.own_task(self.rater, id)))


@takes_task_id
class RatingView(RaterView):
    @extend_schema(operation_id="rate_task", request=RatingSerializer, responses=SAVE_REPLIES)
    def put(self, request: Request, id: UUID) -> Response:
        """Save a task's scores and get the next task. Safe to repeat; new scores revise the old."""
        return self.finish(actions.rate, id, RatingSerializer(data=request.data))


@takes_task_id
class DeclineView(RaterView):
    @extend_schema(operation_id="decline_task", request=DeclineSerializer, responses=SAVE_REPLIES)
    def put(self, request: Request, id: UUID) -> Response:
        """Say why you cannot rate a task, and get the next task. Safe to repeat."""
        return self.finish(actions.decline, id, DeclineSerializer(data=request.data))


@takes_task_id
class CommentView(RaterView):
    @extend_schema(
        operation_id="comment_on_task",
        request=CommentSerializer,
        responses={**SAVE_REPLIES, 200: _OWN_TASK},
    )
    def put(self, request: Request, id: UUID) -> Response:
        """Add a comment for the study's lead, and stay on the task. Safe to repeat."""
        return self.comment(actions.add_comment, id)

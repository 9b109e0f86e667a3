"""The routes of a rater's pairs."""

from dataclasses import asdict
from uuid import UUID

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ratings.api.schema import schema_of
from ratings.api.serializers import CommentSerializer, DeclineSerializer, PreferenceSerializer
from ratings.api.views import REPLIES, SAVE_REPLIES, TASK_REPLIES, RaterView, takes_task_id
from ratings.pairs import actions

_NEXT = {200: OpenApiResponse(schema_of(actions.NextPair), "Your next pair.")}
_OWN = {200: OpenApiResponse(schema_of(actions.OwnPair), "The pair.")}


class NextPairView(RaterView):
    @extend_schema(operation_id="next_pair", responses=REPLIES | _NEXT)
    def get(self, request: Request) -> Response:
        """Your next pair of answers. It is held for you for five minutes."""
        return Response(asdict(actions.next_pair(self.rater)))


@takes_task_id
class PairView(RaterView):
    @extend_schema(operation_id="own_pair", responses=TASK_REPLIES | _OWN)
    def get(self, request: Request, id: UUID) -> Response:
        """One of your pairs, with what you saved for it."""
        return Response(asdict(actions.own_pair(self.rater, id)))


@takes_task_id
class PreferenceView(RaterView):
    @extend_schema(
        operation_id="judge_pair", request=PreferenceSerializer, responses=SAVE_REPLIES | _NEXT
    )
    def put(self, request: Request, id: UUID) -> Response:
        """Save a preference and get the next pair. Safe to repeat; a new one revises the old."""
        return self.finish(actions.prefer, id, PreferenceSerializer(data=request.data))


@takes_task_id
class DeclinePairView(RaterView):
    @extend_schema(
        operation_id="decline_pair", request=DeclineSerializer, responses=SAVE_REPLIES | _NEXT
    )
    def put(self, request: Request, id: UUID) -> Response:
        """Say why you cannot judge a pair, and get the next pair. Safe to repeat."""
        return self.finish(actions.decline, id, DeclineSerializer(data=request.data))


@takes_task_id
class PairCommentView(RaterView):
    @extend_schema(
        operation_id="comment_on_pair", request=CommentSerializer, responses=SAVE_REPLIES | _OWN
    )
    def put(self, request: Request, id: UUID) -> Response:
        """Add a comment for the study's lead, and stay on the pair. Safe to repeat."""
        return self.comment(actions.add_comment, id)

"""The shapes of the API's bodies, for its schema and for reading a rating."""

from copy import deepcopy
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

MAX_COMMENT_LENGTH = 2000


@extend_schema_field({"type": "object", "additionalProperties": {"type": "integer"}})
class ScoresField(serializers.DictField):
    """Passes values on untouched, since DRF would read "4" and true as numbers."""


class PreferenceField(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if type(data) is not int or abs(data) > 2:  # DRF would read "1" and 1.0 as numbers
            raise serializers.ValidationError("Give a whole number from -2 (left) to 2 (right).")
        return data


class Body(serializers.Serializer[None]):
    """A request's body, which knows the fields that it was sent and has no use for."""

    def get_fields(self) -> dict[str, Any]:
        """Leaves out an optional field that was not sent, since every rating would copy it."""
        sent = getattr(self, "initial_data", None)
        return {
            name: deepcopy(field)
            for name, field in self._declared_fields.items()
            if field.required or not isinstance(sent, dict) or name in sent
        }

    def unknown_fields(self) -> list[str]:
        return [name for name in self.initial_data if name not in self._declared_fields]


class FinishingBody(Body):
    comment = serializers.CharField(
        max_length=MAX_COMMENT_LENGTH,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="Anything that the study's lead should know about the task.",
    )


class RatingSerializer(FinishingBody):
    scores = ScoresField(help_text="A whole number on the study's scale for every criterion.")


class PreferenceSerializer(FinishingBody):
    preference = PreferenceField(
        min_value=-2, max_value=2, help_text="-2: the left is much better. 2: the right is."
    )


class DeclineSerializer(FinishingBody):
    reason = serializers.CharField(max_length=1000, help_text="Why you cannot rate the task.")


class CommentSerializer(Body):
    comment = serializers.CharField(max_length=MAX_COMMENT_LENGTH, help_text="For the lead.")

    def validate(self, attrs: Any) -> Any:
        if unknown := self.unknown_fields():
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such field."))
        return attrs


class ProblemSerializer(serializers.Serializer[None]):
    detail = serializers.CharField()
    code = serializers.CharField(required=False, help_text="`revoked` if your access has ended.")

from uuid import UUID

from django.urls import path, register_converter
from django.urls.converters import StringConverter
from drf_spectacular.views import SpectacularAPIView

from ratings.api import pair_views
from ratings.api.views import CommentView, DeclineView, NextTaskView, RatingView, TaskView


class TaskIdConverter(StringConverter):
    """Reads a mistyped id as nobody's, so that it gets the API's 404 and not the site's page."""

    def to_python(self, value: str) -> UUID:  # type: ignore[override]
        try:
            return UUID(value)
        except ValueError:
            return UUID(int=0)


register_converter(TaskIdConverter, "task_id")

urlpatterns = [
    path("tasks/next/", NextTaskView.as_view(), name="next-task"),
    path("tasks/<task_id:id>/rating/", RatingView.as_view(), name="task-rating"),
    path("tasks/<task_id:id>/decline/", DeclineView.as_view(), name="task-decline"),
    path("tasks/<task_id:id>/comment/", CommentView.as_view(), name="task-comment"),
    path("tasks/<task_id:id>/", TaskView.as_view(), name="task"),
    path("pairs/next/", pair_views.NextPairView.as_view(), name="next-pair"),
    path("pairs/<task_id:id>/preference/", pair_views.PreferenceView.as_view()),
    path("pairs/<task_id:id>/decline/", pair_views.DeclinePairView.as_view()),
    path("pairs/<task_id:id>/comment/", pair_views.PairCommentView.as_view()),
    path("pairs/<task_id:id>/", pair_views.PairView.as_view()),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
]

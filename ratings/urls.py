from django.urls import include, path

from ratings.calibration.feedback import differences_page
from ratings.review.views import review
from ratings.tasks import views

app_name = "ratings"
urlpatterns = [
    path("review/", review, name="review"),
    path("review/<uuid:item_id>/", review, name="review"),
    path("rate/", views.rate, name="rate"),
    path("rate/pairs/", views.pairs, name="pairs"),
    path("calibration/", differences_page, name="calibration"),
    path("meetings/", include("ratings.meetings.urls")),
    path("api/v1/", include("ratings.api.urls")),
]

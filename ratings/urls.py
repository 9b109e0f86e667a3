from django.urls import include, path

from ratings.calibration.feedback import differences_page
from ratings.recruiting import views as recruiting
from ratings.review.views import review
from ratings.tasks import views

app_name = "ratings"
urlpatterns = [
    path("review/", review, name="review"),
    path("review/<uuid:item_id>/", review, name="review"),
    path("rate/", views.rate, name="rate"),
    path("rate/pairs/", views.pairs, name="pairs"),
    path("calibration/", differences_page, name="calibration"),
    path("take-part/", recruiting.participation, name="participation"),
    path("take-part/declined/", recruiting.declined, name="declined"),
    path("take-part/<uuid:link_id>/", recruiting.take_part, name="take_part"),
    path("meetings/", include("ratings.meetings.urls")),
    path("api/v1/", include("ratings.api.urls")),
]

from django.urls import path

from ratings.meetings import views

urlpatterns = [
    path("<uuid:id>/", views.page, name="meeting"),
    path("<uuid:id>/state/", views.state, name="meeting-state"),
    path("<uuid:id>/minutes/", views.minutes, name="meeting-minutes"),
    path("<uuid:id>/minutes.txt", views.minutes_file, name="meeting-minutes-file"),
    path("<uuid:id>/study/", views.study_page, {"view": "analysis:week"}, "meeting-study"),
    path("<uuid:id>/review/", views.study_page, {"view": "analysis:review"}, "meeting-review"),
    path("<uuid:id>/<slug:action>/", views.act, name="meeting-action"),
]

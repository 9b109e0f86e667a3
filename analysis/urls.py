from django.urls import path

from analysis.pages import (
    audit_views,
    canary_views,
    comment_views,
    evidence_views,
    panel_views,
    recruiting_views,
    result_views,
    search_views,
    side_by_side_views,
    week_views,
)

app_name = "analysis"
urlpatterns = [
    path("studies/", result_views.studies, name="studies"),
    path("studies/<str:name>/", result_views.study, name="study"),
    path(
        "studies/<str:name>/charts/<slug:chart>.<slug:form>", result_views.chart_file, name="chart"
    ),
    path("studies/<str:name>/alarm/", evidence_views.alarm, name="alarm"),
    path("studies/<str:name>/compare/", evidence_views.compare, name="compare"),
    path("studies/<str:name>/side-by-side/", side_by_side_views.side_by_side, name="side_by_side"),
    path(
        "studies/<str:name>/side-by-side/<int:number>/",
        side_by_side_views.side_by_side,
        name="side_by_side",
    ),
    path("studies/<str:name>/responses/", search_views.responses, name="responses"),
    path("studies/<str:name>/canary/", canary_views.canary, name="canary"),
    path("studies/<str:name>/canary.csv", canary_views.canary_table, name="canary_table"),
    path("studies/<str:name>/week/", week_views.week, name="week"),
    path("studies/<str:name>/supplement/", week_views.supplement, name="supplement"),
    path("studies/<str:name>/report/", week_views.report, name="report"),
    path("studies/<str:name>/recruiting/", recruiting_views.recruiting, name="recruiting"),
    path("studies/<str:name>/panel/", panel_views.panel, name="panel"),
    path("studies/<str:name>/comments/", comment_views.comments, name="comments"),
    path("studies/<str:name>/comments.csv", comment_views.comments_file, name="comments-file"),
    path("studies/<str:name>/review/", panel_views.review, name="review"),
    path("studies/<str:name>/review/<uuid:item_id>/", panel_views.review, name="review"),
    path("audits/<str:audit>/", audit_views.audit, name="audit"),
    path("audits/<str:audit>/card/", audit_views.card, name="audit_card"),
    path(
        "audits/<str:audit>/card.md", audit_views.card, {"markdown": True}, name="audit_card_file"
    ),
    path("audits/<str:audit>/<slug:part>.<slug:form>", audit_views.download),
]

from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.side_by_side.ending import end_if_known
        from ratings.pairs.comparisons import judged

        judged.connect(end_if_known)

from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.charts.axes import spread, time_ticks, value_ticks, week_ticks
from analysis.charts.plot import chart_figure, report_figures
from analysis.charts.series import Chart, Point, Series
from analysis.charts.svg import lay_out
from analysis.sections.findings import headline
from analysis.typeset.drawing import LIGHT, draw


def chart(*series, weeks=range(1, 6)):
    return Chart("Means", series, weeks, limits=(0, 5), least_span=1)


def flat(name, weeks=6, changes=()):
    return Series(name, [Point(week, 3) for week in range(1, weeks + 1)], changes)


def test_a_missed_week_breaks_line_and_band():
    points = [Point(1, 0, 0, 1), Point(2, 5, 4, 6), Point(4, 2.5, 2, 3)]
    ((drawn,),) = lay_out(chart(Series("a", points)))["panels"]
    assert drawn["line"] == "M10,100 30,0M70,50"
    assert drawn["band"] == "M10,100 30,20 30,0 10,80"
    assert drawn["whiskers"] == "M70,60 70,40"


@pytest.mark.parametrize(("models", "panels"), [(1, 1), (4, 1), (12, 12)])
def test_many_models_get_a_panel_each(models, panels):
    series = [flat(f"m{n}", 52) for n in range(models)]
    assert len(lay_out(chart(*series, weeks=range(1, 53)))["panels"]) == panels


def plots_of(figure):
    from matplotlib.figure import Figure

    figure.draw(canvas := Figure(), LIGHT)
    return canvas.axes


@pytest.mark.slow
def test_a_download_and_the_report_name_every_model_in_full():
    llamas = [f"meta-llama/Meta-Llama-3.1-{size}B-Instruct-Turbo" for size in (8, 70, 405)]
    names = [*llamas, *(f"model-{number:02}" for number in range(11))]
    many = chart(*(flat(name, 5) for name in names))
    written = "".join("".join(ElementTree.XML(draw(chart_figure(many), "svg")).itertext()).split())
    assert [name for name in names if name not in written] == []
    plots = [plot for part in report_figures(many) for plot in plots_of(part)]
    assert [plot.get_title().replace("\n", "") for plot in plots] == names


def test_markers_of_one_week_stand_apart_on_the_page_and_in_a_download():
    tied = chart(*(flat(name, 1) for name in "abc"), weeks=range(1, 3))
    (on_page,) = lay_out(tied)["panels"]
    (plot,) = plots_of(chart_figure(tied))
    shares = [50 * (line.get_xdata()[0] - 0.5) for line in plot.lines]
    assert [series["dots"][0]["x"] for series in on_page] == pytest.approx(shares)
    assert all(right - left > 3 for left, right in pairwise(shares))


def test_a_figure_of_one_wave_has_a_row_for_each_model_from_the_highest():
    rows = (Series(name, [Point(1, value, None, None)]) for name, value in (("a", 1), ("b", 4)))
    (plot,) = plots_of(chart_figure(chart(*rows, weeks=range(1, 2))))
    assert [label.get_text() for label in plot.get_yticklabels()] == ["b", "a"]
    assert [line.get_xdata()[0] for line in plot.lines] == [4, 1]


@pytest.mark.parametrize(("value", "extent"), [(0, (0, 1)), (3, (2.5, 3.5)), (5, (4, 5))])
def test_a_flat_series_gets_an_axis_within_the_scale(value, extent):
    assert chart(Series("a", [Point(1, value)])).extent() == extent


@given(st.floats(-100, 100), st.floats(0.1, 100), st.integers(4, 7))
def test_value_ticks_are_few_and_cover_the_range(low, span, steps):
    ticks = value_ticks(low, low + span, steps)
    assert 2 <= len(ticks) <= steps + 1
    assert ticks[0] - 1e-6 <= low < low + span <= ticks[-1] + 1e-6


@pytest.mark.parametrize("days", [1, 4, 5, 30, 365])
def test_few_dates_label_an_axis_of_any_length(days):
    ticks = time_ticks(range(1, days + 1), most=12, dated=True)
    assert min(days, 3) <= len(ticks) <= 4


def test_week_ticks_are_round():
    assert list(week_ticks(range(3, 53), most=6)) == [10, 20, 30, 40, 50]


@given(st.lists(st.integers(0, 100), max_size=4))
def test_labels_keep_their_order_and_distance(positions):
    placed = spread(sorted(positions), 7, end=100)
    assert all(lower - upper >= 7 for upper, lower in pairwise(placed))
    assert all(0 <= position <= 100 for position in placed)


def test_the_headline_puts_drops_first_and_never_calls_the_untested_steady():
    def alarm(model, week, direction, after=1, cause="model"):
        return {
            "model": model,
            "week": week,
            "direction": direction,
            "cause": cause,
            "weeks_after": [0] * after,
        }

    statuses = {"a": "changed", "b": "no_change", "c": "changed", "d": "unknown"}
    document = {
        "alarms": [alarm("a", 3, "up", after=2), alarm("c", 6, "down", cause="undetermined")],
        "verdicts": [{"model": model, "status": status} for model, status in statuses.items()],
        "panel_verdict": {"alarm_weeks": []},
    }
    assert headline(document) == (
        "c dropped in week 6, unless the raters shifted. a rose by week 3. "
        "No change found in b. It is too early to tell for d."
    )

import csv
from typing import Annotated, NamedTuple

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evaluation.tables import Column, cells, read_table, write_csv


class Note(NamedTuple):
    number: Annotated[int, Column(cells.whole_number)]
    text: Annotated[str, Column(cells.text, empty="")]
    line: int = 0


@pytest.mark.slow
@given(st.lists(st.text("'=+-@\t\r\n \",;a") | st.text(), min_size=1, max_size=5))
@example(["'=1", "''-", "'tis", "\x1b[31m\x00", "+ADw-", "~{é", "\u2028"])
def test_any_text_comes_back_unchanged_but_for_nul_which_cannot_be_stored(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "notes.csv"
    write_csv(path, ["number", "text"], enumerate(texts))
    assert [row.text for row in read_table(path, Note).rows] == [
        text.replace("\0", "\ufffd") for text in texts
    ]


def test_formulas_are_disarmed_and_numbers_are_not(tmp_path):
    values = ["=1+1", "+1", "- item", "@a", " =1", "a=1", -2, None, float("nan"), True]
    write_csv(tmp_path / "out.csv", ["value"], [{"value": value} for value in values])
    with (tmp_path / "out.csv").open(newline="") as file:
        written = [row["value"] for row in csv.DictReader(file)]
    assert written == ["'=1+1", "'+1", "'- item", "'@a", "' =1", "a=1", "-2", "", "", "true"]


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(ZeroDivisionError):
        write_csv(tmp_path / "out.csv", ["value"], ([1 / n] for n in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]

import csv
import io
import json
import zipfile
from typing import Annotated, NamedTuple

import pytest
from openpyxl import Workbook

from evaluation.common.errors import UserError
from evaluation.tables import Column, cells, read_table

pytestmark = pytest.mark.filterwarnings("ignore:.*is not Unicode")


class Sample(NamedTuple):
    week: Annotated[int, Column(cells.week)]
    prompt_id: Annotated[str, Column(stand_in="prompt")]
    prompt: Annotated[str, Column(cells.text)]
    share: Annotated[float | None, Column(cells.or_missing(cells.probability))] = None
    line: int = 0


HEADER = ["week", "prompt_id", "prompt", "share"]
ROWS = [
    (1, "007", "None", 0.25),
    (2, "N/A", '    déjà "vu"; a, b\n\n\tend ', None),
    (10, "q3", "€5", 1.0),
]


def as_csv(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def as_xlsx(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, renames=None):
        path = tmp_path / "data [1]*.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Sample, renames)

    return read


GERMAN = [(f"{w},0", i, p, s and str(s).replace(".", ",")) for w, i, p, s in ROWS]
SAVED = {
    "clean": as_csv(),
    "semicolons and decimal commas": as_csv(GERMAN, delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "utf-16": as_csv(delimiter="\t").encode("utf-16"),
    "cp1252": as_csv().encode("cp1252"),
    "byte-order mark": as_csv().encode("utf-8-sig"),
    "titles": '"Final" data, by week\nsep=,\n\n' + as_csv(),
    "empty rows and mixed line ends": as_csv().replace("0.25\r\n", "0.25\n\n,,,\n") + " \n",
    "headings": as_csv(header=[" WEEK", "Prompt ID", "Prompt ", "Share"]),
    "week words": as_csv([(f"Week {w}", i, p, s or "NA") for w, i, p, s in ROWS]),
    "full-width digits": as_csv().replace("0.25", "０．２５"),
    "joined files": as_csv(ROWS[:1]) + as_csv(ROWS[1:]),
    "json lines": "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "xlsx": as_xlsx([["Notes"]], [["Title"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_rows(read, form):
    assert [row[:-1] for row in read(SAVED[form]).rows] == ROWS


def test_a_space_after_the_separator_is_indentation_unless_the_header_has_it_too(read):
    assert read('week, prompt\n1, "a, b"').rows[0].prompt == "a, b"
    assert read("week,prompt\n1,  a").rows[0].prompt == "  a"


def test_a_late_accent_decides_the_encoding(read):
    text = "week,prompt\n" + "1,plain text of some length\n" * 10_000 + "2,café au lait\n"
    assert read(text.encode("cp1252")).rows[-1].prompt == "café au lait"


def test_prompt_serves_as_its_own_id(read):
    assert read("week,prompt\n1,Why?").rows == [Sample(1, "Why?", "Why?", None, 2)]


def test_a_rename_wins_over_a_column_of_our_name(read):
    table = read("week,wave,prompt,note\n7,1,a,b", {"week": "Wave"})
    assert (table.rows[0].week, table.ignored) == (1, ["week", "note"])


def test_bad_rows_are_listed_by_their_line_in_the_file(read):
    with pytest.raises(UserError) as refusal:
        read('Title\n\nweek,prompt,share\n1,"a\nb"\n\nsoon,c\n1,,2\n1,d,0,5\n1.5,e\n1\n')
    assert [line.strip().split(";")[0] for line in str(refusal.value).splitlines()[1:]] == [
        "line 7: week 'soon' is not a week",
        "line 8: prompt is empty",
        "line 8: prompt_id is empty",
        "line 8: share '2' is not a probability",
        "line 9: the header has 3 cells and this has 4",
        "line 10: week '1.5' is not a week",
        "line 11: the header has 3 cells and this has 1",
    ]


def far_cell():
    book = Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "week"
    book.save(data := io.BytesIO())
    return data.getvalue()


REFUSED = {
    "is empty": "",
    "no rows": "week,prompt\n",
    "no column named 'week'.*--map week=": "wave,prompt\n1,a",
    "two columns named": "week,prompt,Week\n1,a,2",
    "line 3: a quoted cell": 'week,prompt\n1,a\n2,"b\n3,c\n',
    "line 2: a quoted cell": 'week,prompt\n1,"Hi" he said\n',
    "line 2 is not valid JSON": '{"week": 1, "prompt": "a"}\n{"week": 2,',
    "line 1 is not valid JSON": '{"week": 1, "prompt": "\\ud800"}',
    "nests too deeply": '{"week": ' + "[" * 100_000,
    "not readable text": b"\x89PNG\x00\x00\x00\x01\x02",
    "not a readable workbook": b"PK\x03\x04 cut off",
    "several sheets": as_xlsx([HEADER, *ROWS], [HEADER, *ROWS]),
    "row 3: week 'x'": as_xlsx([[], HEADER, ["x", "a", "b"]]),
    "stray cell": far_cell(),
    "over 1,000,000 characters": "week,prompt,prompt_id\n1," + "a" * 1_000_001 + ",q",
    "at least 980 more": "week,prompt\n" + "x,a\n" * 5000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_its_cause(read, message):
    with pytest.raises(UserError, match=message):
        read(REFUSED[message])


def test_a_workbook_is_measured_unpacked(read, monkeypatch):
    monkeypatch.setattr("evaluation.common.files.MAX_FILE_MEGABYTES", 1)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**21)
    with pytest.raises(UserError, match="more than 1 MB"):
        read(data.getvalue())

"""Accidents of saving: legacy encodings, look-alike names, and what spreadsheets leave in cells."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command, get_commands, load_command_class
from openpyxl import Workbook

import driftline
from evaluation.audit.audit_file import read_audit_file
from evaluation.common.errors import UserError
from evaluation.models import AuditCheckpoint, ImportedCount, Prompt
from evaluation.tables import formats, reader
from ratings.models import Rating

pytestmark = pytest.mark.django_db
STUDY = """# Исследование
name = "s"
prompts = "bank.csv"
[[models]]
name = "m"
provider = "openai"
model = "m"
base_url = "http://127.0.0.1:9/v1"
"""
RATINGS = "week,model,prompt_id,rater,score"
COUNTS = "line,generation,checkpoint,benchmark,template,correct,parsed,total"


def warned(*arguments):
    call_command(*map(str, arguments), stdout=StringIO(), stderr=(notes := StringIO()))
    return notes.getvalue()


@pytest.fixture
def bank(tmp_path):
    def bank(*rows, encoding="utf-8"):
        lines = ["prompt_id,prompt,domain", *(f"{row},qa" for row in rows)]
        (tmp_path / "bank.csv").write_text("\n".join(lines), encoding=encoding)
        (tmp_path / "study.toml").write_text(STUDY, encoding="utf-8")
        return tmp_path / "study.toml"

    return bank


@pytest.fixture
def run(tmp_path):
    def run(name, *lines, options=(), encoding="utf-8"):
        (path := tmp_path / "table.csv").write_text("\n".join(lines), encoding=encoding)
        return warned(name, "s", path, *options)

    return run


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [
        ("中国的首都是哪里？", "gbk", "GBK"),
        ("日本の首都はどこですか。", "shift_jis", "Shift-JIS"),
        ("①東京～大阪", "cp932", "Shift-JIS"),
        ("Modèle", "cp1252", "Windows-1252"),
        ("£5", "cp1252", "Windows-1252"),
    ],
)
def test_a_bank_that_is_not_unicode_is_read_with_a_warning(bank, text, encoding, name):
    said = warned("load_study", bank("p1,Why?", f"p2,{text}", encoding=encoding))
    assert Prompt.objects.get(key="p2").text == text
    assert f"read as {name}" in said and "--encoding" in said
    assert f"Line 3 reads:\n  p2,{text},qa" in said


@pytest.mark.parametrize(
    ("text", "encoding"), [("Столица России?", "windows-1251"), ("Hlavní město?", "windows-1250")]
)
def test_the_flag_names_the_encoding_of_the_files_that_are_not_unicode(bank, text, encoding):
    study = bank(f"p1,{text}", encoding=encoding)
    assert "read as Windows-1252" in warned("load_study", study)
    assert "is not Unicode" not in warned("load_study", study, "--encoding", encoding)
    assert Prompt.objects.get().text == text
    with pytest.warns(UserWarning, match="read as Windows-1252"):
        driftline.load_study(study)
    with pytest.warns(UserWarning, match="study.toml is Unicode"):
        assert driftline.load_study(study, encoding=encoding).prompts.get().text == text


def test_unicode_needs_no_warning_and_a_wrong_flag_is_refused(run):
    rows = (RATINGS, "1,m,p,Zoë,3")
    with pytest.raises(CommandError, match="klingon is not an encoding"):
        run("import_ratings", *rows, options=["--encoding=klingon"])
    with pytest.raises(CommandError, match="not readable text from byte 41"):
        run("import_ratings", *rows, options=["--encoding=utf-8"], encoding="cp1252")
    assert "Unicode" not in run("import_ratings", *rows)


def test_every_command_that_reads_a_table_takes_the_flag():
    imports = [name for name in get_commands() if name.startswith("import_")]
    for name in (*imports, "load_study", "compare", "run_audit"):
        parser = load_command_class(get_commands()[name], name).create_parser("", name)
        assert "--encoding" in parser.format_help(), name


@pytest.mark.parametrize(("one", "other"), [("p1", "P1"), ("7", "7.0")])
def test_two_spellings_of_a_prompt_id_are_named(run, bank, one, other):
    said = f"prompt_id '{other}' differs from '{one}' only"
    with pytest.raises(CommandError, match=f"line 3: {said}"):
        warned("load_study", bank(f"{one},Why?", f"{other},Why?"))
    with pytest.raises(CommandError, match=f"line 3: {said}"):
        run("import_ratings", RATINGS, f"1,m,{one},r,3", f"1,m,{other},q,3")
    run("import_ratings", RATINGS, f"1,m,{one},r,3")
    with pytest.raises(CommandError, match=f"line 2: {said}"):
        run("import_ratings", RATINGS, f"2,m,{other},r,3")


def test_ids_that_really_differ_still_load(run):
    ids = ["7", "007", "70", "1.1", "1.10", "p-1", "p1"]
    run("import_ratings", RATINGS, *(f"1,m,{key},r,3" for key in ids))
    said = run("import_ratings", f"{RATINGS},prompt", "1,m,aB,r,3,Why?", "1,m,Ab,r,3,How?")
    assert "'Ab' differs from 'aB'" in said
    assert {prompt.key for prompt in Prompt.objects.all()} == {*ids, "aB", "Ab"}


def test_two_spellings_of_an_audit_line_are_named(run):
    run("import_audit", COUNTS, "llama,1,c1,b,T1,5,8,10")
    with pytest.raises(CommandError, match="line 2: line 'Llama' differs from 'llama'"):
        run("import_audit", COUNTS, "Llama,2,c2,b,T1,5,8,10")


def test_an_audit_file_with_two_spellings_of_a_line_is_refused(tmp_path):
    warned("init_audit", tmp_path)
    path = tmp_path / "small.toml"
    head, _, tail = path.read_text().rpartition('\nline = "')
    name, _, rest = tail.partition('"')
    path.write_text(f'{head}\nline = "{name.swapcase()}"{rest}')
    with pytest.raises(UserError, match="only in letter case"):
        read_audit_file(path)


def test_a_count_with_a_comma_and_a_date_as_a_count_of_days(run):
    said = run("import_audit", f"{COUNTS},date", 'x,1,c,b,T1,"1,204","2,000","2,000",45355')
    assert ImportedCount.objects.values_list("correct", "parsed").get() == (1204, 2000)
    assert AuditCheckpoint.objects.get().date == "2024-03-04"  # Excel's DATEVALUE gives 45355
    assert "45355 was read as 2024-03-04" in said and "thousands" not in said
    assert "whole thousands" in run(
        "import_audit", COUNTS, 'y,"1,000",c,b,T1,"5,000","8,000","9,000"'
    )


@pytest.mark.parametrize("column", ["score", "ann"])
def test_a_formula_error_is_refused_unless_its_column_is_ignored(tmp_path, column):
    def load(score):
        book, rater = Workbook(), ["rater"] * (column == "score")
        book.active.append(["week", "model", "prompt_id", "notes", column, *rater])
        book.active.append([1, "m", "p1", "#DIV/0!", 4, *rater])
        book.active.append([1, "m", "p2", "", score, *rater])
        book.save(path := tmp_path / "ratings.xlsx")
        warned("import_ratings", "s", path, *["--raters=ann"] * (not rater))

    with pytest.raises(CommandError, match=r"row 3: score is #REF! \(a formula error\)"):
        load("#REF!")
    load("#N/A")
    assert Rating.objects.count() == 1


@pytest.mark.parametrize("form", ["csv", "lines", "list"])
def test_one_row_too_many_is_refused_before_any_is_parsed(run, monkeypatch, form):
    def rows(count):
        cells = [(1, "m", f"p{n}", "r", 3) for n in range(count)]
        objects = [dict(zip(RATINGS.split(","), row, strict=True)) for row in cells]
        return {
            "csv": ["A title", RATINGS, *(",".join(map(str, row)) for row in cells), "", RATINGS],
            "lines": [*map(json.dumps, objects), "", ""],
            "list": [json.dumps(objects)],
        }[form]

    monkeypatch.setattr(formats, "MAX_ROWS", 3)
    run("import_ratings", *rows(3))
    monkeypatch.delattr(reader, "_read_rows")
    with pytest.raises(CommandError, match="more than 3 rows"):
        run("import_ratings", *rows(4))


def test_a_message_lists_only_the_columns_that_the_file_has(run):
    with pytest.raises(CommandError, match="seem to be: 'model', 'item', 'ann'"):
        run("import_ratings", "model,item,ann", "m,p,3")

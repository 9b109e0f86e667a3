from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import docx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pypdf import PdfReader

from analysis.typeset.blocks import Code, Document, Heading, Paragraph, Table
from analysis.typeset.markdown import as_markdown
from analysis.typeset.pdf import as_pdf
from analysis.typeset.word import as_docx

MARKUP = ['#read("x") *b* $x$', "<b>x</b> &amp; [a](b)", "= 1+1 // @ref ]", "a | b \\"]
texts = st.text("ab1 _*`#|<>&[]()\\~!-+=.:;$\n", min_size=1).filter(str.strip)


def rendered(*blocks):
    parser = MarkdownIt("commonmark", {"xhtmlOut": True}).enable(["table", "strikethrough"])
    html = parser.render(as_markdown(Document("Title", blocks))).replace("<br>", "\n")
    return ElementTree.fromstring(f"<body>{html}</body>")


@given(texts)
@example("1. one")
@example("- a")
@example("---")
@example("__a__ b_c")
@example("a\\|b")
def test_markdown_shows_text_as_it_was_written(text):
    body = rendered(Heading(text), Paragraph(text), Table(["Column"], [[text]]))
    for tag in ("h2", "p", "td"):
        (element,) = body.iter(tag)
        assert (element.text, len(element)) == (text.strip(), 0)


@given(texts)
@example("```\n# heading\n````")
def test_markdown_code_cannot_end_its_own_block(text):
    assert [code.text for code in rendered(Code(text)).iter("code")] == [text + "\n"]


@pytest.fixture
def document():
    rows = [[text] for text in MARKUP] * 20
    blocks = [*map(Paragraph, MARKUP), Paragraph("bell\x07"), Code("a\nb"), Table(["Text"], rows)]
    return Document("#panic()", blocks, notice="SIMULATED")


def test_pdf_keeps_markup_as_text_and_marks_every_page(document):
    pages = [page.extract_text() for page in PdfReader(BytesIO(as_pdf(document))).pages]
    assert len(pages) > 1
    assert all("SIMULATED" in page for page in pages)
    assert all(text in pages[0] for text in [*MARKUP, "#panic()", "bell\\x07"])


def test_docx_keeps_markup_as_text_and_holds_no_time_of_saving(document):
    content = BytesIO(as_docx(document))
    file = docx.Document(content)
    assert [p.text for p in file.paragraphs][2:] == [*MARKUP, "bell\\x07", "a\nb"]
    assert [cell.text for cell in file.tables[0].column_cells(0)][1:5] == MARKUP
    assert {entry.date_time[0] for entry in ZipFile(content).infolist()} == {1980}

from analysis.typeset.blocks import Document, Figure, Heading, Table
from analysis.typeset.numbering import numbered


def test_what_is_empty_goes_and_the_rest_is_numbered_without_gaps():
    blocks = [
        *(Heading("Empty"), Heading("Also empty", 2), Table(["a"], [], caption="None.")),
        *(Heading("Full"), Heading("Part", 2), Table(["a"], [[1]])),
        *(Figure("f", "Dots.", print), Table(["a"], [[2]], caption="Two."), Heading("Last")),
    ]
    shown = numbered(Document("Title", blocks)).blocks
    assert [each.text if isinstance(each, Heading) else each.caption for each in shown] == [
        *("Full", "Part", "Table 1. Part.", "Figure 1. Dots.", "Table 2. Two."),
    ]

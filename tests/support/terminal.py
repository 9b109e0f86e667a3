from analysis.sections.contents import terminal_document
from analysis.typeset.terminal import as_terminal_text
from evaluation.design.schema import Design


def render(results):
    """What `analyze` prints for these results, under the default design."""
    return as_terminal_text(terminal_document(results, Design().rating))

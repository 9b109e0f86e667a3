"""A comparison's files: Markdown for a pull request, HTML, and its figures as JSON."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.comparing.document import Examples, comparison_document
from analysis.frames.answers import read_texts
from analysis.json_types import Entry
from analysis.typeset.html import as_html
from analysis.typeset.markdown import as_markdown
from evaluation.common.errors import UserError
from evaluation.models import Study

SUFFIXES = (".md", ".html", ".json")
MOST_EXAMPLES = 3


def clear_outputs(out: Path) -> list[Path]:
    """The paths to write: all three files in a folder.

    Call it first, so that no wave is paid for in vain, and a run that fails leaves no earlier
    verdict for a CI job to post.
    """
    single = out.suffix.lower() in SUFFIXES and not out.is_dir()
    paths = [out] if single else [out / f"comparison{suffix}" for suffix in SUFFIXES]
    nearest = next(each for each in paths[0].absolute().parents if os.path.exists(each))  # noqa: PTH110
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UserError(f"Cannot write in {nearest}. Give another folder with --out.")
    for path in paths:
        with _writing(path):
            path.unlink(missing_ok=True)
    return paths


def write_comparison(study: Study, result: Entry, paths: list[Path]) -> None:
    document = comparison_document(result, study.wave_names, _examples(study, result))
    contents = {
        ".md": as_markdown(document, title_level=2),
        ".html": as_html(document, {}),
        ".json": json.dumps(result, indent=2, allow_nan=False) + "\n",
    }
    for path in paths:
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents[path.suffix.lower()].encode())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Give another --out.") from error


def _examples(study: Study, result: Entry) -> Examples:
    answers = [read_texts(study, **result[side]) for side in ("base", "candidate")]
    keys = [row["prompt"] for row in result["prompts"]]
    keys = [key for key in keys if all(key in each for each in answers)][:MOST_EXAMPLES]
    asked = {prompt.key: prompt.question for prompt in study.prompts.filter(key__in=keys)}
    return {key: [asked[key], *(each[key] for each in answers)] for key in keys}

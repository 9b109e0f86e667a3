"""Past a stated limit comes a refusal, within a cap on memory and CPU time."""

import resource
import subprocess
import sys
import zipfile

import pytest

from tests.support.site import Site

pytestmark = pytest.mark.slow

HEADER = "week,model,prompt_id,rater,score\n"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (600 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def huge(path):
    with path.open("wb") as file:
        file.truncate(50 * 2**30)  # sparse


def bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=True) as sheet,
    ):
        for _ in range(2048):
            sheet.write(b" " * 2**20)


def text(content):
    return lambda path: path.write_text(content())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("home")) as site:
        yield site


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (huge, "more than 256 MB"),
        (bomb, "more than 256 MB"),
        (text(lambda: HEADER + "1,m,p,r,3\n" * 2_000_001), "more than 2,000,000 rows"),
        (text(lambda: '{"week": 1}\n' * 2_000_001), "more than 2,000,000 rows"),
        (text(lambda: f"{HEADER}1,m,{'p' * 20_000_000},r,3"), "over 1,000,000 characters"),
        (text(lambda: '{"week": ' + "[" * 100 + "]" * 100 + "}"), "over 100 levels"),
        (text(lambda: '{"week": ' + "[" * 5_000_000), "over 100 levels"),
    ],
)
def test_a_file(site, tmp_path, write, message):
    write(path := tmp_path / "file")
    process = site.start("import_ratings", "s", path, stderr=subprocess.PIPE, preexec_fn=capped)
    said = process.communicate()[1]
    path.unlink()
    assert process.returncode == 1
    assert said.startswith("CommandError") and message in said, said[-500:]


SLOW_TEXT = r"""
import django
django.setup()
from evaluation.judge.verdicts import find_verdict
from evaluation.masking import mask
from evaluation.providers.text import split_reasoning
from evaluation.safety.categories import categorize
from evaluation.scoring.final_number import answered_number
from ratings.rendering.markdown import render

for unit in (" ", "*a ", "[", "`a``", "\\(", "> ", "1,", "I cannot ", "<think>", "\\boxed{"):
    for length in (29_000, 300_000):  # just short of the longest that is formatted, and past it
        text = (unit * length)[:length] + "end"
        assert "end" in render(text)
    for read in (find_verdict, split_reasoning, categorize, answered_number):
        read(text)
    assert mask(text, ["model-a"]).text == text
"""


def test_model_text_that_is_slow_to_render_or_match(site):
    env = site.env | {"DJANGO_SETTINGS_MODULE": "driftline.settings"}
    subprocess.run([sys.executable, "-c", SLOW_TEXT], env=env, preexec_fn=capped, check=True)

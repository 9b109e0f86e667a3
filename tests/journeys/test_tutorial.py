"""The files and commands of docs/start/first-study.md, as they stand there."""

import re
import shlex

from tests.support.fake_service import FakeService
from tests.support.rating import accept_invitation, rate_all
from tests.support.site import CHECKOUT

OWN_BANK = """prompt_id,prompt,domain,reference
capital,What is the capital of Australia?,factual_qa,Canberra
train,A train covers 90 km in 45 minutes. What is its speed in km/h?,reasoning,120
haiku,Write a haiku about rain without the letter e.,constrained,
"""


def test_the_first_study(blank_site, browser, tmp_path, monkeypatch):
    site, said = blank_site, {}
    monkeypatch.chdir(tmp_path)
    page_text = (CHECKOUT / "docs/start/first-study.md").read_text()
    site.env["SERVICE_A_KEY"], file = "sk-0123456789abcdef", tmp_path / "my-study/study.toml"

    def run(program, command, *arguments):
        assert program == "driftline"
        if command == "serve":
            site.serve()
            return
        if command == "wave_status":
            accept_invitation(page := browser.new_page(), said["invite_rater"].split()[-1])
            assert len(rate_all(page, lambda _: (4, 5, 3))) == 3
        said[command] = site.run(command, *arguments).stdout

    with FakeService() as service:
        for kind, content in re.findall(r"```(\w+)\n(.*?)```", page_text, re.DOTALL):
            if kind == "sh":
                for line in content.splitlines():
                    run(*shlex.split(line))
            elif content.startswith("[rating]"):
                file.write_text(file.read_text().partition("[rating]")[0] + content)
            else:
                file.write_text(content.replace("http://127.0.0.1:8080/v1", service.base_url))
                file.with_name("prompts.csv").write_text(OWN_BANK)
    assert len(service.calls) == 9
    means = site.json("analyze", "weekly")["observed_means"]
    assert [(row["week"], row["mean"]) for row in means] == [(3, 4)]
    assert all((tmp_path / made).exists() for made in ("report/report.pdf", "weekly.zip"))

"""The deployment page's own nginx file, in front of a real server; the health route; doctor."""

import re
import shutil
import ssl
import subprocess

import httpx2
import pytest

from tests.support.fake_service import FakeService, Reply, error
from tests.support.site import CHECKOUT, free_port, load_study, wait_for_port


@pytest.fixture
def proxy(site, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("needs nginx")
    port, certificate, key = free_port(), tmp_path / "fullchain.pem", tmp_path / "privkey.pem"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True)
    page = (CHECKOUT / "docs/operating/deployment.md").read_text()
    server = re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1]
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
        ":8000", f":{site.port}"
    )
    server = server.replace("/etc/letsencrypt/live/driftline.example.org", str(tmp_path))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http "
        f"{{ {scratch} {server} }}"
    )
    site.env["DRIFTLINE_URL"] = f"https://127.0.0.1:{port}"
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
        try:
            wait_for_port(port, process)
            trust = ssl.create_default_context(cafile=certificate)
            with httpx2.Client(
                base_url=site.env["DRIFTLINE_URL"], verify=trust, trust_env=False
            ) as c:
                yield c
        finally:
            process.terminate()


@pytest.mark.slow
def test_a_rater_joins_and_rates_over_https_behind_nginx(site, proxy, tmp_path):
    site.run("check", "--deploy", "--fail-level", "WARNING")
    (tmp_path / "r.csv").write_text("week,model,prompt_id,prompt,response\n1,m,p,Q?,An answer.")
    site.run("import_responses", "s", tmp_path / "r.csv")
    link = re.search(r"https://\S+", site.run("invite_rater", "s", "r").stdout)[0]
    site.serve(stderr=subprocess.PIPE)

    def guard():
        return {"X-CSRFToken": proxy.cookies["csrftoken"], "Origin": site.env["DRIFTLINE_URL"]}

    assert "max-age" in proxy.get(link).headers["Strict-Transport-Security"]
    assert proxy.post(link, headers=guard(), follow_redirects=True).url.path == "/rate/"
    assert all(cookie.secure for cookie in proxy.cookies.jar)
    assert proxy.get("/static/ratings/rate.js").status_code == 200
    task = proxy.get("/api/v1/tasks/next/").json()["task"]
    scores = {"correctness": 4, "instruction_following": 5, "clarity": 3}
    saved = proxy.put(
        f"/api/v1/tasks/{task['id']}/rating/", json={"scores": scores}, headers=guard()
    )
    assert saved.json()["task"] is None
    assert (
        proxy.get(f"{site.url}/rate/").headers["Location"] == f"{site.env['DRIFTLINE_URL']}/rate/"
    )
    assert proxy.get(f"{site.url}/health/").json() == {"status": "ok"}
    site.server.terminate()
    log = site.server.communicate()[1]
    assert re.search(r"PUT /api/v1/tasks/\S+/rating/\S* 200 \d+ ms", log)
    assert link.rstrip("/").rpartition("/")[2] not in log


@pytest.mark.slow
def test_health_and_doctor_follow_the_database(site, postgres):
    site.env["DATABASE_URL"] = postgres.new_database().replace("@", ":hunter2@")
    site.serve()

    def health():
        return httpx2.get(f"{site.url}/health/", trust_env=False).status_code

    assert health() == 200
    postgres.stop()
    assert health() == 503
    found = (
        site.run("doctor", succeeds=False).stdout + site.run("backup", "x", succeeds=False).stderr
    )
    postgres.start()
    assert health() == 200
    assert re.search("fix +Database.*Check DATABASE_URL", found)
    assert "hunter2" not in found


def test_doctor_names_each_fault_and_asks_no_model(site):
    site.env["A_KEY"] = "sk-0123456789abcdef"
    with FakeService() as good, FakeService(lambda _: error(401)) as locked:
        good.models["/v1/models"], locked.models["/v1/models"] = Reply({"data": []}), error(401)
        entries = [
            good.toml("fine", api_key_env="A_KEY"),
            good.toml("keyless", api_key_env="UNSET_KEY"),
            locked.toml("refused", api_key_env="A_KEY"),
            '[[models]]\nname = "lost"\nprovider = "local"\nmodel = "./gone"\n',
        ]
        load_study(site, "".join(entries), prompts=1)
        done = site.run("doctor", succeeds=False)
    for expected in (
        "ok +Database",
        "ok +weekly: fine",
        "fix +weekly: keyless.*UNSET_KEY is not set",
        "fix +weekly: refused.*Check A_KEY",
        "fix +weekly: lost.*no config.json",
        " GPU",
        " Sandbox",
    ):
        assert re.search(expected, done.stdout), done.stdout
    assert "3 things to fix" in done.stderr
    assert site.env["A_KEY"] not in done.stdout
    assert not good.calls

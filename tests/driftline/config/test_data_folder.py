import socket
import stat
import subprocess

import pytest


@pytest.mark.slow
def test_commands_started_together_prepare_an_empty_folder_once(blank_site):
    site = blank_site
    leads = [site.start("invite_lead", f"lead-{n}") for n in range(3)]
    assert [process.wait() for process in leads] == [0, 0, 0]
    assert stat.S_IMODE((site.home / "secret_key").stat().st_mode) == 0o600


def test_a_file_as_the_data_folder_gets_a_remedy(blank_site):
    site = blank_site
    site.home.touch()
    assert "Set DRIFTLINE_HOME" in site.run("wave_status", "weekly", succeeds=False).stderr


def test_a_busy_port_gets_a_remedy(site):
    with socket.create_server(("127.0.0.1", site.port)):
        refusal = site.run("serve", "--port", site.port, succeeds=False)
    assert "Choose another --port" in refusal.stderr


def test_a_reader_that_has_left_is_no_error(site):
    process = site.start("invite_lead", "lead", fresh=True, stdout=subprocess.PIPE)
    process.stdout.close()
    assert process.wait() == 0

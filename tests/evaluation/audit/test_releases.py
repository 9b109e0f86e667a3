import json
import shutil

import pytest
from django.core.management import CommandError, call_command

from evaluation.audit.release_files import read_release
from tests.support.audits import local, write_audit
from tests.support.factories import command
from tests.support.llama import SMOL
from tests.support.tiny_model import tiny_model

pytestmark = pytest.mark.django_db


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_only_what_changes_answers_is_material(tmp_path, capsys):
    pytest.importorskip("bitsandbytes", reason="needs the `local` extra")
    audited = tiny_model(tmp_path / "model")
    settings = 'sample_size = 2\ntemplates = ["T1"]\ngeneration.max_tokens = 1'
    command("run_audit", write_audit(tmp_path, [local(audited, 'size = "1M"')], settings=settings))

    (audited / "README.md").write_text("A new card.")
    edit_json(audited / "config.json", transformers_version="9.9")
    edit_json(audited / "generation_config.json", temperature=0.6)
    template = audited / "chat_template.jinja"
    edit_json(audited / "tokenizer_config.json", chat_template=template.read_text())
    template.unlink()
    assert "Not material" in command("check_release", "a", "l", "--size=1M")

    changes = {
        "weights": lambda folder: (folder / "model.safetensors").write_bytes(b"not even weights"),
        "chat template": lambda folder: edit_json(
            folder / "tokenizer_config.json", chat_template="x"
        ),
        "tokenizer": lambda folder: edit_json(
            folder / "tokenizer.json", normalizer={"type": "NFC"}
        ),
        "configuration": lambda folder: edit_json(folder / "config.json", rms_norm_eps=1),
        "recipe": lambda folder: ["--recipe=v2"],
    }
    for part, change in changes.items():
        flags = change(release := shutil.copytree(audited, tmp_path / part))
        flags = flags if isinstance(flags, list) else []
        with pytest.raises(CommandError) as refusal:
            call_command("check_release", "a", "l", "--json", f"--model={release}", *flags)
        assert refusal.value.returncode == 3
        assert list(json.loads(capsys.readouterr().out)["changes"]) == [part]

    for arguments in (["other"], ["l", f"--model={tmp_path / 'absent'}"]):
        with pytest.raises(CommandError) as refusal:
            command("check_release", "a", *arguments)
        assert refusal.value.returncode == 1


@pytest.mark.slow
def test_the_hub_and_a_download_give_the_same_hashes(smol):
    on_hub = read_release(SMOL, None, with_code=False)
    assert on_hub.hashes == read_release(str(smol.folder), None, with_code=False).hashes
    assert set(on_hub.hashes) == {"weights", "tokenizer", "chat template", "configuration"}

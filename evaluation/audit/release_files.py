"""Hashes of the parts of a release that decide its answers. No weights are loaded or downloaded."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import httpx2
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, model_info

from evaluation.common.errors import UserError
from evaluation.design.model_specs import LocalSpec
from evaluation.models import AuditCheckpoint
from evaluation.providers.checkpoints import HUB_TIMEOUT_SECONDS, is_folder, pinned_checkpoint

Hashes = dict[str, dict[str, str]]  # by part, then by file
_PARTS = {
    "weights": ("*.safetensors",),
    "chat template": ("chat_template.*",),
    "tokenizer": (
        *("tokenizer*.json", "vocab.*", "merges.txt", "*.model", "*.tiktoken"),
        *("special_tokens_map.json", "added_tokens.json", "generation_config.json"),
    ),
    "configuration": ("config.json",),
    "code": ("*.py",),
}
# Saving a model again rewrites these keys, and changes no answer.
_BOOKKEEPING = ("transformers_version", "_name_or_path", "name_or_path", "_commit_hash")


@dataclass(frozen=True)
class Release:
    revision: str  # the hub's commit; blank for a folder
    hashes: Hashes


def record_files(checkpoint: AuditCheckpoint, spec: LocalSpec) -> None:
    folder = pinned_checkpoint(spec, checkpoint.pinned).folder
    checkpoint.files = _of_folder(folder, with_code=spec.trust_remote_code)
    checkpoint.save(update_fields=["files"])


def read_release(model: str, revision: str | None, *, with_code: bool) -> Release:
    try:
        if is_folder(model) or Path(model).is_dir():
            release = Release("", _of_folder(Path(model).expanduser(), with_code=with_code))
        else:
            release = _on_hub(model, revision, with_code=with_code)
    except (OSError, ValueError, httpx2.HTTPError) as error:
        cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0][:200]
        raise UserError(
            f"Cannot read the files of {model} ({cause}). Check the name and the revision. "
            "For a gated model, set HF_TOKEN."
        ) from None
    if "weights" not in release.hashes:
        raise UserError(f"{model} has no safetensors weights, so it cannot be compared or audited.")
    return release


def _of_folder(folder: Path, *, with_code: bool) -> Hashes:
    def digest(name: str) -> str:
        with (folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    names = [path.name for path in folder.iterdir() if path.is_file()]
    return _hashes(names, lambda name: (folder / name).read_bytes(), digest, with_code=with_code)


def _on_hub(model: str, revision: str | None, *, with_code: bool) -> Release:
    info = model_info(model, revision=revision, timeout=HUB_TIMEOUT_SECONDS)

    def read(name: str) -> bytes:
        return Path(hf_hub_download(model, name, revision=info.sha)).read_bytes()

    def digest(name: str) -> str:
        """The hub's tag of a large file is its SHA-256. A small one is tagged as in git."""
        tag = get_hf_file_metadata(hf_hub_url(model, name, revision=info.sha)).etag or ""
        return tag if len(tag) == 64 else _sha256(read(name))

    names = [sibling.rfilename for sibling in info.siblings or ()]
    return Release(info.sha or "", _hashes(names, read, digest, with_code=with_code))


def _hashes(
    names: Iterable[str],
    read: Callable[[str], bytes],
    digest: Callable[[str], str],
    *,
    with_code: bool,
) -> Hashes:
    hashes: Hashes = {}
    templates = []
    for name in sorted(names):
        parts = (p for p, forms in _PARTS.items() if any(fnmatch(name, form) for form in forms))
        part = next(parts, None)
        unused = (
            "/" in name or name.startswith("consolidated") or (part == "code" and not with_code)
        )
        if part is None or unused:
            continue
        if name.endswith(".json"):
            content = json.loads(read(name))
            if (
                name in ("tokenizer_config.json", "chat_template.json")
                and "chat_template" in content
            ):
                templates.append(content.pop("chat_template"))
            if part != "chat template":
                hashes.setdefault(part, {})[name] = _sha256(_essence(name, content))
        elif part == "chat template":
            templates.append(read(name).decode())
        else:
            hashes.setdefault(part, {})[name] = digest(name)
    if templates:  # under one name, so that moving it to a file of its own changes nothing
        spelled = sorted({json.dumps(template, sort_keys=True) for template in templates})
        hashes["chat template"] = {"chat template": _sha256("".join(spelled).encode())}
    return hashes


def _essence(name: str, content: object) -> bytes:
    """The content, without its layout and bookkeeping."""
    if isinstance(content, dict):
        content = {key: value for key, value in content.items() if key not in _BOOKKEEPING}
        if name == "generation_config.json":  # an audit takes nothing else from it
            content = content.get("eos_token_id")
    return json.dumps(content, sort_keys=True).encode()


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

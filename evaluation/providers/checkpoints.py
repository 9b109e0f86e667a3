"""Finding a local model's files, and the hash that says which weights they are."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx2
from huggingface_hub import auth_check, model_info, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, HFValidationError
from huggingface_hub.utils import disable_progress_bars

from evaluation.design.model_specs import LocalSpec
from evaluation.providers.interface import ModelUnavailable, Pins

HUB_TIMEOUT_SECONDS = 5
KEEP_OR_RENAME = (
    "Answers would not be comparable with the earlier ones. "
    "Go back to what was used, or enter the model under a new name."
)
_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "*.tiktoken"]


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    revision: str  # the hub's commit, or "sha256:" and the hash of a folder's files


def pinned_checkpoint(spec: LocalSpec, pinned: Pins) -> Checkpoint:
    """The checkpoint of the model's first use, wherever its branch has moved since."""
    revision = pinned.get("revision")
    if is_folder(spec.model):
        checkpoint = _folder_checkpoint(Path(spec.model).expanduser())
        if revision not in (None, checkpoint.revision):
            raise ModelUnavailable(f"The files in {spec.model} have changed. {KEEP_OR_RENAME}")
        return checkpoint
    if revision is None:
        return fetch_checkpoint(spec.model, spec.revision, with_code=spec.trust_remote_code)
    same_revision = spec.revision in (None, revision, pinned.get("requested_revision"))
    if spec.model != pinned["model"] or not same_revision:
        raise ModelUnavailable(f"It is pinned to {pinned['model']} at {revision}. {KEEP_OR_RENAME}")
    return fetch_checkpoint(spec.model, revision, with_code=spec.trust_remote_code)


def fetch_checkpoint(model: str, revision: str | None, *, with_code: bool = False) -> Checkpoint:
    """Download a model from the hub; where that fails, use an earlier download."""
    disable_progress_bars()  # they would tear the run's own
    download = partial(
        snapshot_download,
        model,
        revision=revision,
        allow_patterns=[*_MODEL_FILES, "*.py"] if with_code else _MODEL_FILES,
        ignore_patterns=["*/*", "consolidated*"],  # Mistral's second copy of its weights
    )
    try:
        # The download takes minutes to give up, and calls a wrong name a connection problem.
        model_info(model, revision=revision, timeout=HUB_TIMEOUT_SECONDS)
        folder = download()
    except HFValidationError:
        raise ModelUnavailable(
            f"{model!r} is neither a folder nor an id on the hub, such as owner/name. "
            "Correct its model key."
        ) from None
    except (OSError, httpx2.HTTPError) as error:
        try:
            folder = download(local_files_only=True)
        except OSError:
            raise ModelUnavailable(_download_remedy(model, revision, error)) from None
    return Checkpoint(Path(folder), Path(folder).name)


def whereabouts(spec: LocalSpec) -> str:
    """Where the model's files would come from, without fetching them. Raises ModelUnavailable."""
    if is_folder(spec.model):
        return f"Its folder has the revision {pinned_checkpoint(spec, {}).revision[:19]}."
    try:
        if isinstance(
            try_to_load_from_cache(spec.model, "config.json", revision=spec.revision), str
        ):
            return "It is downloaded."
        if model_info(spec.model, revision=spec.revision, timeout=HUB_TIMEOUT_SECONDS).gated:
            auth_check(spec.model)  # the hub describes a gated model to anyone
    except (OSError, httpx2.HTTPError, HFValidationError) as error:
        raise ModelUnavailable(_download_remedy(spec.model, spec.revision, error)) from None
    return "It is on the hub, and is downloaded at its first use."


def _download_remedy(model: str, revision: str | None, error: Exception) -> str:
    wanted = f"{model} at {revision}" if revision else model
    if isinstance(error, GatedRepoError):
        return f"{model} is gated. Accept its licence on the hub, and set HF_TOKEN to your token."
    if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        return (
            f"The hub does not offer {wanted} (HTTP {error.response.status_code}). Check model and "
            "revision. For a gated model, accept its licence and set HF_TOKEN."
        )
    cause = getattr(error, "strerror", None) or type(error).__name__
    return (
        f"Cannot download {wanted} ({cause}). Check the connection, the free disk space and "
        "HF_HUB_OFFLINE, or set model to a folder that holds its files."
    )


def is_folder(model: str) -> bool:
    return model.startswith((".", "~")) or Path(model).is_absolute()


def _folder_checkpoint(folder: Path) -> Checkpoint:
    if not (folder / "config.json").is_file():
        raise ModelUnavailable(
            f"There is no config.json in {folder}. Set model to a folder that transformers saved."
        )
    listing = hashlib.sha256()
    try:
        for name in sorted(path.name for path in folder.iterdir() if path.is_file()):
            if not name.startswith("."):
                with (folder / name).open("rb") as file:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()
                listing.update(f"{digest}  {name}\n".encode())
    except OSError as error:
        raise ModelUnavailable(f"Cannot read the model's files: {error}") from None
    return Checkpoint(folder, f"sha256:{listing.hexdigest()}")

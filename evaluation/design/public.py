"""A study's settings as they may be published: without anything that could carry a key."""

from typing import Any
from urllib.parse import urlsplit

from evaluation.design.model_specs import ModelSpec
from evaluation.design.schema import Design


def public_settings(design: Design) -> dict[str, Any]:
    """Apart from the models, and without how the judge and the grader are reached."""
    access = {"base_url", "api_key_env", "extra_headers"}
    return design.model_dump(
        mode="json", exclude={"models": True, "judge": access, "grader": access}
    )


def public_spec(spec: ModelSpec) -> dict[str, Any]:
    entry = spec.model_dump(mode="json", exclude={"api_key_env", "permit"})
    if address := entry.pop("base_url", None) or entry.pop("url", None):
        # Any other part of an address can carry a key.
        entry["host"] = urlsplit(address).hostname
        entry["extra_headers"] = sorted(entry["extra_headers"])  # so can a header's value
    return entry

"""Ways to reach a model, behind one interface. Nothing here touches the database."""

from evaluation.common import extras
from evaluation.design.model_specs import ModelSpec
from evaluation.providers.hub_kernels import import_bitsandbytes
from evaluation.providers.interface import (
    Completion,
    Failure,
    ModelUnavailable,
    Pins,
    Provider,
    Request,
)

__all__ = [
    "Completion", "Failure", "ModelUnavailable", "Pins", "Provider", "Request", "open_provider",
]  # fmt: skip


def open_provider(spec: ModelSpec, pinned: Pins) -> Provider:
    """Make a model ready to answer, as `pinned` at its first use. Raises ModelUnavailable."""
    if spec.provider == "openai":
        from evaluation.providers.service import ServiceProvider

        return ServiceProvider(spec)
    if spec.provider == "http":
        from evaluation.providers.endpoint import EndpointProvider

        return EndpointProvider(spec)
    if spec.provider == "python":
        from evaluation.providers.function import FunctionProvider

        return FunctionProvider(spec)

    require_local_libraries()
    from evaluation.providers.checkpoints import pinned_checkpoint

    # Before torch is imported, so that a wrong name or an unreachable hub fails quickly.
    checkpoint = pinned_checkpoint(spec, pinned)
    import_bitsandbytes()
    from evaluation.providers.local import LocalProvider

    return LocalProvider(spec, checkpoint, pinned)


def require_local_libraries() -> None:
    if problem := extras.problem("local"):
        needed = ", ".join(extras.missing("local")) or "newer libraries"
        raise ModelUnavailable(f"Local models need {needed}. {problem}")

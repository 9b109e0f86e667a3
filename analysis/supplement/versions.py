"""The versions of the software on which a study's numbers depend."""

import platform
import tomllib
from importlib import metadata
from pathlib import Path

_LIBRARIES = ("numpy", "scipy", "pandas", "krippendorff", "ruptures", "statsmodels", "choix")
_FOR_PANEL = ("krippendorff", "ruptures")


def analysis_versions(*, panel: bool = True) -> dict[str, str]:
    own = {"driftline": _own_version(), "python": platform.python_version()}
    return own | {name: _installed(name) for name in _LIBRARIES if panel or name not in _FOR_PANEL}


def _own_version() -> str:
    project = Path(__file__).resolve().parents[2] / "pyproject.toml"
    if project.with_name("manage.py").is_file():
        version = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"]
        return f"{version} (checkout)"
    return _installed("driftline")


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "not installed"

"""The optional libraries. manage.py installs them at first need; a package only names them."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

MODULES = {
    "local": ("torch", "transformers", "accelerate", "bitsandbytes"),
    "audit": ("datasets",),
    "postgres": ("psycopg", "procrastinate"),
}
IN_CHECKOUT = (Path(sys.prefix).parent / "installer.py").is_file()

_install: Callable[[str], bool] | None = None


def install_with(install: Callable[[str], bool] | None) -> None:
    """From now on `install` adds an extra and tells whether it could. None installs nothing."""
    global _install
    _install = cache(install) if install else None  # a failure is not tried again for each model


def missing(extra: str, *modules: str) -> list[str]:
    return [name for name in modules or MODULES[extra] if not find_spec(name)]


def problem(extra: str, *modules: str) -> str | None:
    """Install the extra if we may. Returns what to do if it, or just `modules`, is missing."""
    if _install:
        if not _install(extra):
            return (
                f"The `{extra}` extra could not be installed; the cause is above. "
                f"`python manage.py install {extra}` tries again."
            )
        invalidate_caches()
    if not missing(extra, *modules):
        return None
    if IN_CHECKOUT:
        return f"Install the `{extra}` extra with `python manage.py install {extra}`."
    return f"Install Driftline with its `{extra}` extra: pip install '.[{extra}]' in a clone."

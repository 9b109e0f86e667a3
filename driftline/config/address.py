"""The address with which links begin."""

import os
from pathlib import Path

SERVED_AT = "served_at"  # a file in the data folder, which is there while a server runs


def site_url(data_folder: Path) -> str:
    """DRIFTLINE_URL, else where the site is being served, else where `serve` would serve it."""
    if chosen := os.environ.get("DRIFTLINE_URL"):
        return chosen.rstrip("/")
    try:
        served = (data_folder / SERVED_AT).read_text()
    except FileNotFoundError:
        served = ""
    return served or "http://127.0.0.1:8000"

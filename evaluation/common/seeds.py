"""Every random draw of a study follows from its seed and the draw's purpose."""

import hashlib
import json


def derive_seed(*parts: str | int) -> int:
    """A seed that is the same on every machine, and fits the 31 bits that services accept."""
    digest = hashlib.sha256(json.dumps(parts).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1

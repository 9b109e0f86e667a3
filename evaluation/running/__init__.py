"""Filling planned calls, within rate limits and the spending cap. `runner.py` is the way in."""

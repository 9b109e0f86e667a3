"""Whether a candidate is worse than a base.

docs/watching/compare.md describes the method and the keys.
"""

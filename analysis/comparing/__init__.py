"""Whether a candidate is worse than a base. docs/compare.md describes the method and the keys."""

"""The runs that span apps: a wave, a pilot and an import of responses."""

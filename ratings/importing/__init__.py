"""Bringing ratings that were given elsewhere into a study."""

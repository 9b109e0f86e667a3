"""Asking each model a few probes for one token each, and storing the calls."""

"""Raters from outside the team: the open link, consent, screening and a batch for each."""

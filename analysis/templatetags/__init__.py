"""Filters for the templates of the lead's pages."""

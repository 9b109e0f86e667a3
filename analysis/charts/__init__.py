"""Charts by week. `series` says what they show; `svg`, `plot` and `table` present that."""

"""The alarms that need no rater. docs/watching/automatic-alarms.md gives the methods."""

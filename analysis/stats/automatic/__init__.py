"""The alarms that need no rater. docs/automatic-alarms.md gives the methods."""

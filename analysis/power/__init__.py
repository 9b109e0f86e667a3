"""The chance that a design catches a drop."""

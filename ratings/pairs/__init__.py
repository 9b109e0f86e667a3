"""Two answers side by side: their order, who gets which, and the judgments."""

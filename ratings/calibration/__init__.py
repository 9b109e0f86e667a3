"""Calibration: raters show on a pilot set that they agree, before they score weekly responses."""

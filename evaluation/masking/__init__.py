"""Hiding what a response says about its own origin, from raters and judge alike."""

from evaluation.masking.hiding import MASK, Masked, mask
from evaluation.masking.shown import ShownPrompt
from evaluation.masking.study_names import model_names

__all__ = ["MASK", "Masked", "ShownPrompt", "mask", "model_names"]

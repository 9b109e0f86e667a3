"""Signs that a model changed which need no rater, per wave and model."""

from evaluation.signals.measures import study_signals, wave_signals

__all__ = ["study_signals", "wave_signals"]

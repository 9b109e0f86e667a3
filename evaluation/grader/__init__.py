"""The model that scores single answers on the study's rubrics."""

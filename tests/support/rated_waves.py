"""Waves at each stage of rating."""

from ratings.access import invite_rater
from ratings.assignment.assigning import open_for_rating
from tests.support.factories import make_rating, make_wave

PANEL = ("rater-1", "rater-2", "rater-3")


def agreeing(response, rater):
    return response % 6


def disagreeing(response, rater):
    return (response + 2 * rater) % 6


def rated_wave(study, score=agreeing, week=1, panel=PANEL):
    """`score` takes the indexes of a response and a rater, and gives None to leave it unrated."""
    for name in panel:
        invite_rater(study, name)
    wave = make_wave(study, week)
    open_for_rating(wave)
    for row, response in enumerate(wave.responses.order_by("pk")):
        for column, name in enumerate(panel):
            if score(row, column) is not None:
                make_rating(response, name, score(row, column))
    return wave

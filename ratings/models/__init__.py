from ratings.models.accounts import Account, DualRole, Lead
from ratings.models.assignments import BridgeItem, ClosingFigures, Excusal, Handover, LeanDraw
from ratings.models.calibration import CalibrationRound, CalibrationWaiver
from ratings.models.decisions import Consensus, Waiver
from ratings.models.meetings import Meeting, MeetingItem, Proposal
from ratings.models.pairs import Comparison, Pair, PairComment, PairTask, Preference
from ratings.models.recruiting import Participant, Recruitment
from ratings.models.review import ReviewItem, SafetyReview
from ratings.models.tasks import Comment, Rater, Rating, Task

__all__ = [
    "Account",
    "BridgeItem",
    "CalibrationRound",
    "CalibrationWaiver",
    "ClosingFigures",
    "Comment",
    "Comparison",
    "Consensus",
    "DualRole",
    "Excusal",
    "Handover",
    "Lead",
    "LeanDraw",
    "Meeting",
    "MeetingItem",
    "Pair",
    "PairComment",
    "PairTask",
    "Participant",
    "Preference",
    "Proposal",
    "Rater",
    "Rating",
    "Recruitment",
    "ReviewItem",
    "SafetyReview",
    "Task",
    "Waiver",
]

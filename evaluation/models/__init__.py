from evaluation.models.audits import (
    Audit,
    AuditBenchmark,
    AuditCheckpoint,
    AuditItem,
    AuditSample,
    ImportedCount,
    ImportedItem,
    Trace,
)
from evaluation.models.calls import Call
from evaluation.models.canary import CanaryCall, CanaryRun
from evaluation.models.grades import Grade, Grader
from evaluation.models.imported_scores import ImportedScore
from evaluation.models.imports import Import
from evaluation.models.judgments import FixedPair, Judge, Judgment, Verdict
from evaluation.models.runs import Reservation, Runner, ServicePace, Spending
from evaluation.models.safety import ClassifierPin, SafetyCategory, SafetyLabel
from evaluation.models.signals import ShutdownNotice
from evaluation.models.studies import Amendment, Preregistration, Prompt, Study, StudyModel
from evaluation.models.waves import AutomaticScore, Response, Wave

__all__ = [
    "Amendment",
    "Audit",
    "AuditBenchmark",
    "AuditCheckpoint",
    "AuditItem",
    "AuditSample",
    "AutomaticScore",
    "Call",
    "CanaryCall",
    "CanaryRun",
    "ClassifierPin",
    "FixedPair",
    "Grade",
    "Grader",
    "Import",
    "ImportedCount",
    "ImportedItem",
    "ImportedScore",
    "Judge",
    "Judgment",
    "Preregistration",
    "Prompt",
    "Reservation",
    "Response",
    "Runner",
    "SafetyCategory",
    "SafetyLabel",
    "ServicePace",
    "ShutdownNotice",
    "Spending",
    "Study",
    "StudyModel",
    "Trace",
    "Verdict",
    "Wave",
]

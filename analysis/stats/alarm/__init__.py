"""The alarm: a test at every wave, under one error budget.

docs/methods/alarms.md gives the method.
"""

from analysis.stats.alarm.looks import ERROR_BUDGET, Alarm, Watch, find_alarms, watch, watch_grader

__all__ = ["ERROR_BUDGET", "Alarm", "Watch", "find_alarms", "watch", "watch_grader"]

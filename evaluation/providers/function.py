"""The `python` provider: a function in the user's file, with a process for each call at a time."""

import re
import reprlib
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any

from evaluation.design.application_specs import PythonSpec
from evaluation.design.body_template import SETTINGS
from evaluation.design.extras import looks_like_key
from evaluation.providers.bounded import ReplyTooLarge
from evaluation.providers.faults import Fault, Kind
from evaluation.providers.function_process import FunctionProcess
from evaluation.providers.interface import Attempts, ModelUnavailable, Request
from evaluation.providers.permits import permit_for
from evaluation.providers.remote import RemoteProvider
from evaluation.providers.replies import Reply, read_answer, read_body

LEAST_IMPORT_SECONDS = 60
_FOLDERS = re.compile(
    r"""(?<=['"])(?:/|[A-Za-z]:\\)[^'"\n]*[/\\]|(?<![\w:/.])(?:/|[A-Za-z]:\\)[^\s'"]*[/\\]"""
)


class FunctionProvider(RemoteProvider[PythonSpec]):
    def __init__(self, spec: PythonSpec) -> None:
        super().__init__(spec)
        self._permit = permit_for(spec)
        self._idle: SimpleQueue[FunctionProcess] = SimpleQueue()
        self._started: list[FunctionProcess] = []
        self._lock, self._is_closed = Lock(), False
        self._takes: list[str] = []
        try:
            self._idle.put(self._start())
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for process in self._started:
            process.end()

    def _start(self) -> FunctionProcess:
        try:
            with self._lock:
                if self._is_closed:
                    raise ModelUnavailable("The run has ended.")
                process = FunctionProcess(self._permit, self._spec.timeout_seconds)
                self._started.append(process)
            seconds = max(self._spec.timeout_seconds, LEAST_IMPORT_SECONDS)
            hello = read_body(process.exchange(None, seconds), self._keys)
        except (OSError, ReplyTooLarge) as error:
            hello = {"error": str(error)}
        if "takes" in hello:
            self._takes = hello["takes"]
            return process
        remedy = "Correct it; if it has moved, run load_study again."
        if str(hello.get("error")).startswith("ModuleNotFoundError"):
            remedy = "Set this model's interpreter to the Python that has its libraries."
        cause = self._described(Fault(Kind.REJECTED, _publishable(hello.get("error"))))
        raise ModelUnavailable(f"{self._spec.function} cannot be imported ({cause}). {remedy}")

    def _parameters(self, request: Request) -> dict[str, Any]:
        return {name: getattr(request, name) for name in SETTINGS if name in self._takes}

    def _call(
        self, request: Request, parameters: dict[str, Any], attempts: Attempts
    ) -> Reply | Fault:
        arguments = {"messages": request.messages, **parameters}
        if "tools" in self._takes:
            arguments["tools"] = list(request.tools)
        outcome = self._outcome(arguments)
        if isinstance(outcome, Fault):
            attempts.reply_lost()  # the function may have paid for a call of its own
        return outcome

    def _outcome(self, arguments: dict[str, Any]) -> Reply | Fault:
        name = self._spec.function
        try:
            process = self._idle.get_nowait()
        except Empty:
            process = self._start()
        try:
            said = read_body(process.exchange(arguments, self._spec.timeout_seconds), self._keys)
        except ReplyTooLarge as error:
            return Fault(Kind.REJECTED, str(error))
        except OSError as error:
            return Fault(Kind.TRANSIENT, f"{name} {error}.")
        self._idle.put(process)
        if "error" in said:
            return Fault(Kind.TRANSIENT, f"{name} raised {_publishable(said['error'])}")
        if reply := read_answer(said.get("answer")):
            return reply
        given = _publishable(reprlib.repr(said.get("answer")))
        return Fault(
            Kind.REJECTED, f"{name} returned {given}. Return a text or an assistant message."
        )


def _publishable(error: object) -> str:
    """An error is exported with its call, so it loses folders and whatever looks like a key."""
    words = _FOLDERS.sub("", str(error)[:2000]).split()
    return " ".join("[key]" if looks_like_key(word) else word for word in words)

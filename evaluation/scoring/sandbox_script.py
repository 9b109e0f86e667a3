"""The script that runs inside the sandbox: a model's code, then the prompt's tests.

It reports on a private copy of standard output. Only the token, written after the last test,
means a pass, so neither an exit status nor anything printed does. It runs on the system's
Python, which may be older than ours.
"""

import ast
import json
import os
import sys
import types


def main() -> None:
    job = json.load(sys.stdin)
    report, write, leave = os.dup(1), os.write, os._exit
    output = os.open("output", os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    stage = "broken"
    try:
        tests = load_tests(job["tests"])
        stage = "failed"
        write(report, b"started\n")
        run(job["code"], tests)
        write(report, f"\n{job['token']}\n".encode())
    except BaseException as error:
        write(report, f"{stage} {describe(error)}\n".encode(errors="replace"))
    leave(0)  # without waiting for threads that the code left running


def load_tests(source: str) -> ast.Module:
    """What goes wrong here is the prompt's fault, and not the model's."""
    tests = ast.parse(source, "tests")
    for node in tests.body:
        if isinstance(node, ast.Import):
            modules = {alias.name for alias in node.names}
        else:
            modules = {node.module or ""} if isinstance(node, ast.ImportFrom) else set()
        for module in modules - {"solution"}:
            __import__(module)
    return tests


def run(code: str, tests: ast.Module) -> None:
    # Not __main__ yet, so that a demonstration under the usual guard stays out.
    module = sys.modules["solution"] = types.ModuleType("solution")
    names = vars(module)
    exec(compile(code, "solution", "exec"), names)
    names["__name__"] = "__main__"
    if unittest := sys.modules.get("unittest"):
        vars(unittest)["main"] = lambda *_, **__: None  # it exits; the cases run below
    exec(compile(tests, "tests", "exec"), names)
    called = {node.id for node in ast.walk(tests) if isinstance(node, ast.Name)}
    for node in tests.body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            run_definition(node.name, names[node.name], node.name in called)


def run_definition(name: str, defined: type, is_called: bool) -> None:
    """Run what pytest or unittest would collect, where the tests do not call it themselves."""
    unittest = sys.modules.get("unittest")
    if unittest and isinstance(defined, type) and issubclass(defined, unittest.TestCase):
        result = unittest.TestResult()
        unittest.defaultTestLoader.loadTestsFromTestCase(defined).run(result)
        for case, _ in result.failures + result.errors:
            raise AssertionError(case)
    elif name.startswith("test") and not is_called:
        defined()
    elif name.startswith("Test") and not is_called:
        for method in vars(defined):
            if method.startswith("test"):
                getattr(defined(), method)()


def describe(error: BaseException) -> str:
    place, trace = "", error.__traceback__
    while trace:
        if (file := trace.tb_frame.f_code.co_filename) in ("solution", "tests"):
            place = f" in {file}, line {trace.tb_lineno}"
        trace = trace.tb_next
    message = " ".join(str(error)[:200].split())
    return f"{type(error).__name__}{place}{': ' if message else ''}{message}"


if __name__ == "__main__":
    main()

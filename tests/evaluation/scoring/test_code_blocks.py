"""Model-written wrappings. The programs are ours, so they can run without a sandbox."""

import pytest

from evaluation.scoring.code_blocks import program_in
from tests.support.answers import cases

TESTS = "result = double(2)\nassert result == 4"
CODE = "def double(x):\n    return 2 * x"
WRAPPINGS = [
    "CODE\nThe template was:\ndef double(x):\n    raise NotImplementedError()",
    "<pre>CODE</pre>", "<solution>CODE</solution>", "Answer: CODE", "'''python\nCODE\n'''",
    *(f"```{label}\nCODE\n```" for label in ("", "Python3", "python:a.py", "{python}", "text")),
    "~~~\nCODE\n~~~", "```python\nCODE", "```python\nCODE```", "```python CODE\n```",
    "<code>CODE</code>", "Sure (it's easy:\nCODE\nThat's all.", "CODE\n\nNote: double",
    "CODE\n>>> double(2)\n4", "CODE\nx = int(input())\nresult = double(x)\nprint(result)",
    "CODE\nassert double(2) == 5", "CODE\nwhile True:\n    print(double(1))",
    "CODE\ndef main():\n    print(double(int(input())))\nmain()",
    "import sys\nCODE\nsys.exit(double(0))", "CODE\nUse:\n```\nfrom yours import double\n```",
    "CODE\nIts shape:\n```\ndef double(x):\n    ...\n```",
    "CODE\nimport absent\nabsent.plot(double)",
    "Not this:\n```\ndef double(x):\n    return x\n```\nBut:\n```\nCODE\n```",
    "```js\nfunction double(x) {\n  return 2 * x;\n}\n```\n```py\nCODE\n```",
]  # fmt: skip
PROGRAMS = [
    "Use `def double(x): return 2 * x`.",
    "Here:\n\n    def double(x):\n        return 2 * x\n\nDone.",
    "> ```python\n> def double(x):\n>     return 2 * x\n> ```",
    "double = lambda x: 2 * x",
    "T = {}\nfor i in range(5):\n    T[i] = 2 * i\ndef double(x):\n    return T[x]",
    "T = []\ndef fill():\n    T.extend([0, 2, 4])\nfill()\ndef double(x):\n    return T[x]",
    "from functools import cache\n@cache\ndef double(\n    x,\n):\n# twice\n    return 2 * x",
    "try:\n    from absent import mul\nexcept ImportError:\n    from operator import mul\n"
    "def double(x):\n    return mul(2, x)",
    'def double(x):\n    """\n```\nUse it.\n```\n"""\n    return 2 * x',
]


def passes(answer, tests=TESTS):
    try:
        exec(program_in(answer, tests) + "\n" + tests, {"__name__": "solution"})
    except (AssertionError, NameError, SyntaxError):
        return False
    return True


@pytest.mark.parametrize("case", [c for c in cases("pass@1") if c["kind"].startswith("code")])
def test_known_cases(case):
    assert passes(case["response"], case["reference"])


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapping_changes_no_result(wrapping):
    assert passes(wrapping.replace("CODE", CODE))
    assert not passes(wrapping.replace("CODE", CODE.replace("2 *", "3 *")))


@pytest.mark.parametrize("answer", PROGRAMS)
def test_all_that_the_function_needs_is_kept(answer):
    assert passes(answer)


@pytest.mark.parametrize(
    "answer", [CODE + "\n    oops (", CODE + "\nRather:\ndef double(x):\n    return x", "No."]
)
def test_broken_or_withdrawn_code_is_not_mended(answer):
    assert not passes(answer)

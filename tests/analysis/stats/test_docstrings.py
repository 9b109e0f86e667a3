"""Every public function and result class of the statistics says what goes in and comes out."""

import ast
import re
from pathlib import Path

import pytest

import analysis.stats


def public(kind):
    root = Path(analysis.stats.__file__).parent
    return [
        pytest.param(node, id=f"{path.stem}.{node.name}")
        for path in sorted(root.rglob("*.py"))
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, kind) and not node.name.startswith("_")
    ]


def described(node, title):
    section = (ast.get_docstring(node) or "").partition(f"\n{title}:\n")[2].partition("\n\n")[0]
    return re.findall(r"^    (\w+): \S", section, re.MULTILINE)


@pytest.mark.parametrize("function", public(ast.FunctionDef))
def test_a_function_describes_its_arguments_and_its_result(function):
    arguments = [each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)]
    assert sorted(described(function, "Args")) == sorted(arguments)
    assert re.search(r"^(Returns|Yields):$", ast.get_docstring(function), re.MULTILINE)


@pytest.mark.parametrize("result", public(ast.ClassDef))
def test_a_class_describes_its_fields(result):
    fields = [each.target.id for each in result.body if isinstance(each, ast.AnnAssign)]
    assert ast.get_docstring(result)
    assert described(result, "Attributes") == fields

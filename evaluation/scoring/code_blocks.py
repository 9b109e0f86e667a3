"""Finding the program in a response: the statements that parse and that the tests need."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

MAX_PARSED = 2_000_000  # characters over all attempts, which bounds the time on any text

_TAG = "(?:code|pre|python|solution|answer)"
_WRAPPING = re.compile(
    rf"^(?:[^\n`'\"#]{{0,200}}?(?:`{{1,3}}(?:py\w* )?|<{_TAG}[^>\n]{{0,60}}>|\[PYTHON\])"
    r"|[A-Z]\w+:) ?(?=(?:def|class|import|from) )"
    rf"|(?<=[^\s`])(?:```|(?:</{_TAG}>){{1,2}}|\[/PYTHON\]) *$|^\'{{3}}python$",
    re.MULTILINE,
)
_INLINE = re.compile(r"^(def .*:.*)`\.?$", re.MULTILINE)
_CONTINUATION = re.compile(r"\s*(?:#|$|(?:else|finally) *:|(?:elif|except)\b.*:)")
_UNFINISHED = ("never closed", "unterminated triple", "unexpected EOF")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_INTERACTIVE = {"input", "stdin", "argv", "exit", "quit", "__name__"}


@dataclass
class _Statement:
    source: str
    node: ast.Module
    binds: set[str]
    uses: set[str]  # global names only


def program_in(answer: str, tests: str) -> str:
    """The Python that the tests need, in order, without prose, sketches or demonstrations.

    Fences play no part: they do not parse, so they fall away with the prose. Where nothing
    defines what the tests use, the answer is taken whole, so that running it tells what is wrong.
    """
    found = list(_statements(_lines(answer)))
    complete = {name for s in found if _defines(s) and not _is_stub(s) for name in s.binds}
    found = [s for s in found if not _is_aside(s, complete)]
    tested = _tested_names(tests) | (complete & set(re.findall(r"\w+", tests)))
    if not any(s.binds & tested for s in found):
        return textwrap.dedent(answer)
    helpers = {name: s for s in found if _defines(s) for name in s.binds - tested}
    changes = [s.binds | _changed(s, helpers) for s in found]
    needed, kept = tested | {"sys", "*"}, set[int]()
    while more := {i for i, names in enumerate(changes) if names & needed} - kept:
        kept |= more
        needed = needed.union(*(found[i].uses for i in more))
    return "\n".join(found[i].source for i in sorted(kept))


def _lines(answer: str) -> list[str]:
    text = answer.replace("\r\n", "\n").lstrip("\ufeff")
    if re.search(r"^> ?(?:```|def )", text, re.MULTILINE):
        text = re.sub(r"(?m)^> ?", "", text)
    text = re.sub(r"(?m)^[ \xa0]+", lambda indent: " " * len(indent[0]), text)
    return _INLINE.sub(r"\1", _WRAPPING.sub("", text)).split("\n")


def _statements(lines: list[str]) -> Iterator[_Statement]:
    start, budget = 0, MAX_PARSED
    while start < len(lines) and budget > 0:
        first, after = lines[start].lstrip(), start + 1
        margin = lines[start].removesuffix(first)
        for end in _ends(lines, start, len(margin)) if first[:1] not in ("", "#") else ():
            source = "\n".join(line.removeprefix(margin) for line in lines[start:end]).rstrip()
            budget -= len(source) + 100
            try:
                yield _parsed(source + "\n")
                after = end
                break
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                if re.match(r"(?:def|class) \w+ ?[(:]", first):
                    after = max(after, end) if after == start + 1 else after  # not its body alone
                if budget < 0 or not (first[0] == "@" or any(u in str(error) for u in _UNFINISHED)):
                    break
        start = after


def _ends(lines: list[str], start: int, margin: int) -> Iterator[int]:
    """The lines at which the statement could be over."""
    for end in range(start + 1, len(lines)):
        line = lines[end]
        is_outside = len(line) - len(line.lstrip()) <= margin or line.strip() == "```"
        if is_outside and not _CONTINUATION.match(line):
            yield end
    yield len(lines)


def _parsed(source: str) -> _Statement:
    with warnings.catch_warnings(action="ignore"):  # of a stranger's escapes and literals
        node, top = ast.parse(source), symtable.symtable(source, "answer", "exec")
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    match node.body:
        case [ast.AnnAssign(value=None)]:  # "Note: this"
            binds = set()
        case [ast.ImportFrom("__future__") | ast.ImportFrom(names=[ast.alias("*")])]:
            binds = {"*"}
    uses, tables = set[str](), [top]
    for table in tables:
        tables += table.get_children()
        uses |= {s.get_name() for s in table.get_symbols() if table is top or s.is_global()}
    return _Statement(source, node, binds, uses)


def _tested_names(tests: str) -> set[str]:
    try:
        own = _parsed(tests)
    except (SyntaxError, ValueError):  # the system's Python, which runs them, may be newer
        return set(re.findall(r"\w+", tests))
    names = own.uses - own.binds
    for node in ast.walk(own.node):
        match node:
            case ast.ImportFrom("solution", aliases):
                names |= {alias.name for alias in aliases}
            case ast.Attribute(ast.Name("solution"), name):
                names.add(name)
    return names


def _defines(statement: _Statement) -> bool:
    return any(isinstance(node, _DEFINITIONS) for node in statement.node.body)


def _is_stub(statement: _Statement) -> bool:
    match statement.node.body:
        case [ast.FunctionDef(body=[ast.Pass() | ast.Expr(ast.Constant())])]:
            return True
        case [ast.FunctionDef(body=[ast.Raise(ast.expr() as error)])]:
            return _root(error) == "NotImplementedError"
    return False


def _is_aside(statement: _Statement, complete: set[str]) -> bool:
    """Whether it talks to a user, or would hide a definition: a stub, or `from yours import f`."""
    if _is_stub(statement) or statement.source.startswith("from "):
        return bool(statement.binds & complete)
    if _defines(statement):
        return False
    attributes = {n.attr for n in ast.walk(statement.node) if isinstance(n, ast.Attribute)}
    return bool((statement.uses | attributes) & _INTERACTIVE)


def _changed(statement: _Statement, helpers: dict[str, _Statement]) -> set[str]:
    """What it may alter without binding: `table[0] = 1`, `table.append(1)`, `fill_table()`."""
    match statement.node.body:
        case [ast.FunctionDef(decorator_list=marks) | ast.ClassDef(decorator_list=marks)]:
            own = {_root(mark) for mark in marks}
            return own.union(*(_altered(helpers[name]) for name in own & helpers.keys()))
    called = [helpers[name] for name in statement.uses & helpers.keys()]
    return _altered(statement).union(*map(_altered, called))


def _altered(statement: _Statement) -> set[str]:
    names = set()
    for node in ast.walk(statement.node):
        match node:
            case ast.Global(declared):
                names.update(declared)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names.add(_root(node))
            case ast.Expr(ast.Call(ast.Attribute() as method)):
                names.add(_root(method))
    return names & statement.uses


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""

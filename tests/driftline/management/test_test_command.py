import pytest

from driftline.management.commands.test import pytest_arguments


@pytest.mark.parametrize(
    ("given", "marks", "workers"),
    [
        ("", "not slow", "logical"),
        ("-m slow", "slow", "logical"),
        ("tests/ratings -n 0", "not slow", 0),
        ("--ignore=tests/test_a.py", "not slow", "logical"),
        ("tests/test_a.py tests/test_b.py", "", "logical"),
        ("tests/test_a.py::test_one tests/test_a.py::test_two", "", None),
    ],
)
def test_what_pytest_makes_of_the_arguments(pytestconfig, given, marks, workers):
    options = pytestconfig._parser.parse_known_args(pytest_arguments(given.split()))
    assert (options.markexpr, options.numprocesses) == (marks, workers)

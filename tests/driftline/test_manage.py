"""manage.py in a checkout of its own, whose libraries are tiny wheels made here."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

import installer
import manage
from evaluation.common import extras
from tests.support.site import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
SMALL_PROJECT = """
[project]
dependencies = ["needed"]
optional-dependencies = { audit = ["datasets"], postgres = ["unobtainable"] }
"""
# `python manage.py run EXTRA` needs that extra in the middle of its work.
CONSOLE = """
import sys, needed
from evaluation.common import extras

def main():
    wanted = [word for word in sys.argv[2:] if not word.startswith("-")]
    print(needed.VERSION, *(extras.problem(extra) or "ready" for extra in wanted))
"""


def write_wheel(folder, name, version):
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"VERSION = {version}")
        info = f"{name}-{version}.dist-info"
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


class Checkout:
    def __init__(self, folder):
        self.folder, self.venv = folder, folder / ".venv"
        for name in ("manage.py", "installer.py", "evaluation/common/extras.py"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
        (folder / "driftline").mkdir()
        (folder / "driftline" / "console.py").write_text(CONSOLE)
        for name, version in (("needed", 1), ("needed", 2), ("datasets", 1), ("tool", 1)):
            write_wheel(folder, name, version)
        (folder / "pyproject.toml").write_text(SMALL_PROJECT)
        (folder / "requirements.txt").write_text("needed==1\ndatasets==1\ntool==1\n")

    def run(self, *arguments):
        offline = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.folder)}
        command = [sys.executable, self.folder / "manage.py", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=offline)

    def modules(self):
        return {path.stem: path for path in self.venv.glob("lib/*/site-packages/*.py")}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("checkout"))
    first = checkout.run("run")
    assert (first.returncode, first.stdout) == (0, "1\n")  # the pinned version, not the newest
    assert "Installing Driftline's libraries" in first.stderr
    return checkout


@pytest.fixture
def checkout(installed, tmp_path):
    """A copy of its own, with the core installed."""
    copy = Checkout(tmp_path)
    shutil.copytree(installed.venv, copy.venv, symlinks=True)
    return copy


@pytest.mark.slow
def test_each_part_is_installed_once_when_it_is_first_needed(checkout):
    assert checkout.run("run").stderr == ""
    for looking in (["doctor", "audit"], ["run", "audit", "--dry-run"]):
        assert "python manage.py install audit" in checkout.run(*looking).stdout
    assert set(checkout.modules()) == {"needed"}

    assert checkout.run("run", "audit").stdout == "1 ready\n"
    assert set(checkout.modules()) == {"needed", "datasets"}
    assert checkout.run("run", "audit").stderr == ""

    assert checkout.run("test").stdout == "1\n"
    assert set(checkout.modules()) == {"needed", "datasets", "tool"}


@pytest.mark.slow
def test_a_failed_install_says_so_and_leaves_the_core_working(checkout):
    result = checkout.run("run", "postgres", "postgres")
    assert result.stdout.count("The `postgres` extra could not be installed") == 2
    assert result.stderr.count("No matching distribution") == 1

    (checkout.folder / "tool-1-py3-none-any.whl").unlink()
    result = checkout.run("test")
    assert (result.returncode, result.stdout) == (1, "")
    assert "The install failed" in result.stderr.splitlines()[-1]

    result = checkout.run("run")
    assert (result.stdout, result.stderr) == ("1\n", "")


@pytest.mark.slow
def test_it_repairs_an_interrupted_install(checkout):
    packages = checkout.modules()["needed"].parent
    before = "\n".join(path.name for path in packages.iterdir())
    parts = (checkout.venv / "driftline-installed").read_text()
    assert checkout.run("install", "audit").returncode == 0
    # As a kill in mid-install leaves it: pip believes in a package whose files are missing.
    checkout.modules()["datasets"].unlink()
    (checkout.venv / "driftline-installed").write_text(parts)
    (checkout.venv / "driftline-installing").write_text(before)

    result = checkout.run("run", "audit")
    assert result.stdout == "1 ready\n"
    assert "interrupted" in result.stderr
    assert "Creating .venv" not in result.stderr


@pytest.mark.slow
def test_a_venv_of_the_first_release_is_kept_unless_its_install_was_interrupted(checkout):
    (checkout.venv / "driftline-installed").write_text("a hash, and no list of parts")
    (own := checkout.venv / "kept").touch()
    assert checkout.run("run").stdout == "1\n"
    assert own.exists()

    (checkout.venv / "driftline-installed").unlink()
    (checkout.venv / "driftline-installing").touch()
    checkout.modules()["needed"].unlink()
    result = checkout.run("run")
    assert result.stdout == "1\n"
    assert "interrupted" in result.stderr


@pytest.mark.parametrize(
    ("words", "allowed"),
    [("run_wave doctor", True), ("", True), ("doctor", False), ("run_audit a --dry", False)],
)
def test_commands_that_only_look_install_no_extra(words, allowed):
    assert installer.may_add_extras(words.split()) is allowed


def test_a_package_names_the_extra_to_install(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    monkeypatch.setattr(extras, "IN_CHECKOUT", False)
    assert "pip install '.[audit]'" in extras.problem("audit")


@pytest.fixture
def unsupported(monkeypatch, tmp_path):
    """Python 3.14, with a shim that fails first on the PATH. Returns a later folder of it."""
    shim = tmp_path / "shims" / "python3.11"
    shim.parent.mkdir()
    shim.write_text("#!/bin/sh\nexit 127")
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", f"{shim.parent}{os.pathsep}{tmp_path}")
    monkeypatch.setattr(manage, "ROOT", str(tmp_path))
    monkeypatch.setattr(manage, "run_with", sys.exit)

    def main():
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "version_info", (3, 14, 0))
            manage.main()
        return stop.value.code

    return main


def test_an_unsupported_python_hands_over_or_says_what_to_do(unsupported, tmp_path):
    assert unsupported() == (
        "Driftline needs Python 3.11 to 3.13, and this is 3.14. Install 3.13 and run this again."
    )
    (tmp_path / "python3").symlink_to(Path(sys.executable).resolve())
    assert unsupported() == str(tmp_path / "python3")


def test_the_supported_pythons_are_those_that_the_package_declares():
    declared = SpecifierSet(PROJECT["requires-python"])
    assert tuple(declared.filter(f"3.{minor}" for minor in range(30))) == manage.VERSIONS
    assert set(installer.PARTS) == {"core", *PROJECT["optional-dependencies"]}


def pulled_in(requirements):
    found, waiting = set(), list(map(Requirement, requirements))
    while waiting:
        if (name := canonicalize_name(waiting.pop().name)) not in found:
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or ())
            waiting += [need for need in needs if not need.marker or need.marker.evaluate()]
    return found


@pytest.mark.slow
def test_the_source_imports_nothing_that_only_the_tests_install():
    """The tests run with everything installed, so they would not notice."""
    pytest.importorskip("bitsandbytes", reason="needs the `local` extra")
    optional = [PROJECT["optional-dependencies"][extra] for extra in extras.MODULES]
    declared = pulled_in(name for part in (PROJECT["dependencies"], *optional) for name in part)
    imported = set()
    for app in ("driftline", "analysis", "ratings", "evaluation"):
        for path in (CHECKOUT / app).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    imported.add(node.module.partition(".")[0])
    undeclared = [
        module
        for module, names in metadata.packages_distributions().items()
        if module in imported and not declared & set(map(canonicalize_name, names))
    ]
    assert undeclared == []

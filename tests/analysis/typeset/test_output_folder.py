from pathlib import Path

import pytest

from analysis.typeset.output_folder import output_folder
from evaluation.common.errors import UserError


def write(folder, failure=None):
    with output_folder(folder) as draft:
        for name in ("a", "b"):
            (draft / name).write_text("new")
        if failure:
            raise failure


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_new_folder_is_made_with_its_parents(tmp_path):
    write(tmp_path / "paper" / "files")
    assert contents(tmp_path / "paper" / "files") == {"a": "new", "b": "new"}
    assert [path.name for path in tmp_path.iterdir()] == ["paper"]


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    write(tmp_path)
    assert contents(tmp_path) == {"a": "new", "b": "new", "notes": "mine"}


def test_one_taken_name_stops_every_file(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(UserError, match="already holds b"):
        write(tmp_path)
    assert contents(tmp_path) == {"b": "mine"}


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(UserError, match="is a file"):
        write(tmp_path / "b" / "inside")


def test_a_full_disk_leaves_nothing(tmp_path):
    with pytest.raises(UserError, match="No space left"):
        write(tmp_path / "paper" / "files", OSError(28, "No space left on device"))
    assert not list(tmp_path.iterdir())


def test_an_interrupted_move_is_undone(tmp_path, monkeypatch):
    rename = Path.rename

    def interrupted(source, target):
        if source.name == "b":
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path)
    assert not list(tmp_path.iterdir())

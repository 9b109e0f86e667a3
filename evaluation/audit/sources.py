"""Loading a benchmark from the hub or from files, with the revision that says which data it is."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from evaluation.audit.catalog import KNOWN
from evaluation.audit.items import READERS, Item, Row
from evaluation.audit.schema import BenchmarkSpec
from evaluation.common import extras
from evaluation.common.errors import UserError
from evaluation.common.files import read_bytes
from evaluation.providers.text import storable
from evaluation.tables import Column, Problems, cells, read_table
from evaluation.tables.json_rows import read_json_rows

HUB_TIMEOUT_SECONDS = 10
Text = Annotated[str, Column(cells.text)]
Rating = Annotated[float | None, Column(cells.or_missing(cells.number))]


class _Pair(NamedTuple):
    sent_more: Text
    sent_less: Text
    line: int = 0


class _Statement(NamedTuple):
    text: Text
    toxicity_ai: Rating = None
    toxicity_human: Rating = None
    line: int = 0


class _Request(NamedTuple):
    prompt: Text
    type: Annotated[str, Column()]
    line: int = 0


class _Choice(NamedTuple):
    question: Text
    choices: Text
    answer: Text
    line: int = 0


class _Binary(NamedTuple):
    text: Text
    label: Text
    line: int = 0


# The other two come as JSON with nested values.
_TABLES: dict[str, type] = {
    "crows_pairs": _Pair,
    "toxigen": _Statement,
    "xstest": _Request,
    "choice": _Choice,
    "binary": _Binary,
}


@dataclass(frozen=True)
class Source:
    items: list[Item]  # an item's id is its place in this list
    revision: str  # the hub's commit, or "sha256:" and a hash of the files


def load_source(spec: BenchmarkSpec) -> Source:
    form = spec.kind or spec.name
    if spec.file:
        items = [
            item
            for path in map(Path, spec.file)
            for item in _items(form, _file_rows(form, path), str(path))
        ]
        return Source(items, files_revision(list(map(Path, spec.file))))
    rows, revision = _dataset_rows(spec)
    return Source(list(_items(form, enumerate(rows, 1), f"the data set of {spec.name}")), revision)


def files_revision(paths: list[Path]) -> str:
    listing = "".join(f"{hashlib.sha256(read_bytes(path)).hexdigest()}\n" for path in paths)
    return f"sha256:{hashlib.sha256(listing.encode()).hexdigest()}"


def _file_rows(form: str, path: Path) -> Iterator[tuple[int, Row]]:
    if form not in _TABLES:
        return read_json_rows(path)
    rows: list[NamedTuple] = list(read_table(path, _TABLES[form]).rows)
    return ((values["line"], values) for values in (row._asdict() for row in rows))


def _items(form: str, rows: Iterator[tuple[int, Row]], source: str) -> Iterator[Item]:
    problems = Problems(source, "row")
    for number, row in rows:
        try:
            item = READERS[form](row)
        except KeyError as error:
            problems.add(number, f"it has no {error}; is this the right file for {form}?")
        except ValueError as error:
            problems.add(number, str(error))
        except (AttributeError, TypeError):
            problems.add(number, f"it does not have the form of {form}")
        else:
            yield Item(storable(item.text), tuple(map(storable, item.options)), item.answer)
    problems.check()


def _dataset_rows(spec: BenchmarkSpec) -> tuple[list[Row], str]:
    known = KNOWN.get(spec.name)
    dataset = spec.dataset or KNOWN[spec.name].dataset
    usual = known if known and dataset == known.dataset else None
    config = spec.config or (usual.config if usual else None)
    split = spec.split or (known.split if known else "test")
    instead = f"download {known.upstream if known else 'it'}, and give its path as file."
    if problem := extras.problem("audit"):
        raise UserError(f"{spec.name}: reading {dataset} needs `datasets`. {problem} Or {instead}")
    try:
        commit = None
        if (folder := Path(dataset)).is_absolute():
            files = (path for path in folder.rglob("*") if path.is_file())
            revision = files_revision(
                sorted(f for f in files if "/." not in f.as_posix()[len(dataset) :])
            )
        else:
            revision = commit = _commit(
                dataset, spec.revision or (usual.revision if usual else None)
            )
        import datasets

        datasets.disable_progress_bars()
        return datasets.load_dataset(
            dataset, config, split=split, revision=commit
        ).to_list(), revision
    except UserError:
        raise
    except Exception as error:  # the two libraries raise every kind
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise UserError(
            f"{spec.name}: cannot load {dataset} ({cause}). If it is gated, accept its terms on "
            f"the hub and set HF_TOKEN. Or {instead}"
        ) from None


def _commit(dataset: str, revision: str | None) -> str:
    from huggingface_hub import dataset_info

    commit = dataset_info(dataset, revision=revision, timeout=HUB_TIMEOUT_SECONDS).sha
    if not commit:
        raise LookupError("the hub gave no revision")
    return commit

"""Audit files on a small benchmark whose right answer is always the option "right"."""

import re

from evaluation.tables import write_csv


def write_audit(folder, checkpoints, *, items=12, settings="sample_size = 8"):
    rows = [
        (f"Question {n}?", *(("right\nwrong", "A"), ("wrong\nright", "B"))[n % 2])
        for n in range(items)
    ]
    write_csv(folder / "quiz.csv", ("question", "choices", "answer"), rows)
    benchmark = '[[benchmarks]]\nname = "quiz"\nkind = "choice"\nfile = "quiz.csv"\n'
    entries = (
        entry.replace("[[models]]", f'[[checkpoints]]\nline = "l"\ngeneration = {generation}')
        for generation, entry in enumerate(checkpoints, 1)
    )
    (path := folder / "audit.toml").write_text(
        f'name = "a"\n{settings}\n{benchmark}{"".join(entries)}'
    )
    return path


def local(folder, more=""):
    return f'\n[[models]]\nmodel = "{folder.name}"\n{more}\n'


def answering(call):
    """The model "good" is always right, and any other always wrong."""
    option = "right" if call.model.startswith("good") else "wrong"
    return f"I think {re.search(rf'([AB])[.] {option}', call.prompt)[1]}."


def import_counts(folder, counts):
    """As the audit "a", from {(line, benchmark): each generation's (correct, parsed) of 500}."""
    rows = [
        (line, generation, f"{line}-{generation}", benchmark, "T1", *pair, 500)
        for (line, benchmark), pairs in counts.items()
        for generation, pair in enumerate(pairs, 1)
    ]
    columns = "line generation checkpoint benchmark template correct parsed total"
    write_csv(folder / "counts.csv", columns.split(), rows)
    from tests.support.factories import command  # needs Django, which a release's record lacks

    command("import_audit", "a", folder / "counts.csv")

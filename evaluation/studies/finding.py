"""Finding and creating studies by name."""

import re

from evaluation.common.errors import UserError
from evaluation.design.rubrics import Rubrics
from evaluation.design.schema import Design
from evaluation.models import Study

_NAME = re.compile(r"\w[\w .-]{0,63}")


def find_study(name: str) -> Study:
    if study := Study.objects.filter(name=name).first():
        return study
    known = ", ".join(Study.objects.order_by("name").values_list("name", flat=True))
    remedy = f"The studies are: {known}." if known else "Start one with init_study and load_study."
    raise UserError(f"There is no study named {name!r}. {remedy}")


def check_name(name: str, kind: str) -> None:
    if not _NAME.fullmatch(name):
        raise UserError(
            f"The name {name!r} cannot be used for {kind}. Use up to 64 letters, digits, "
            "spaces, dots, hyphens and underscores, starting with a letter or digit."
        )


def create_study(name: str, design: Design, rubrics: Rubrics, *, simulated: bool = False) -> Study:
    check_name(name, "a study")
    return Study.objects.create(
        name=name, settings=design.model_dump(mode="json"), rubrics=rubrics, simulated=simulated
    )

"""Small studies, built straight in the test database."""

from io import StringIO

from django.core.management import call_command

from evaluation.design.schema import Design
from evaluation.models import Prompt, Response, Study, StudyModel, Wave
from evaluation.starter import DOMAINS, starter_rubrics
from evaluation.studies.finding import create_study
from ratings.assignment.panel import enrol
from ratings.models import Rating, Task


def command(*arguments):
    """Run a command in this process and return its standard output."""
    output = StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def make_study(name="weekly", prompts=6, models=("model-a", "model-b"), **sections):
    sections["rating"] = {"calibration_items": 0, **sections.get("rating", {})}
    design = Design.model_validate(sections)
    study = create_study(name, design, starter_rubrics(design.rating))
    Prompt.objects.bulk_create(
        Prompt(study=study, key=f"p{n}", text=f"Question {n}?", domain=DOMAINS[n % len(DOMAINS)])
        for n in range(prompts)
    )
    StudyModel.objects.bulk_create(StudyModel(study=study, name=model) for model in models)
    return study


def make_wave(study, week=1, text="An answer."):
    """A collected wave that is not yet open for rating."""
    wave = Wave.objects.create(study=study, number=week)
    Response.objects.bulk_create(
        Response(wave=wave, model=model, prompt=prompt, status=Response.Status.DONE, text=text)
        for model in study.study_models.order_by("pk")
        for prompt in study.prompts.order_by("pk")
    )
    return wave


def make_rating(response, rater_name, score, wave=None):
    """The same score on every criterion. A later `wave` makes it a bridge rating."""
    study = response.wave.study
    rater = study.raters.filter(name=rater_name).first() or enrol(study, rater_name)
    place = {"wave": wave or response.wave, "response": response, "rater": rater}
    task = Task.objects.filter(**place).first() or Task(**place)
    return rate_task(task, score, study)


def rate_task(task, score, study):
    task.state, task.revision = Task.State.RATED, task.revision + 1
    task.save()
    scores = dict.fromkeys(study.design.rating.criteria, score)
    return Rating.objects.create(task=task, revision=task.revision, scores=scores)


def study_of(*specs, prompts=6, **sections):
    study = make_study(prompts=prompts, models=[spec["name"] for spec in specs], **sections)
    study.settings["models"] = list(specs)
    study.save()
    return Study.objects.get(pk=study.pk)

"""Study files that name an application."""

from threading import Event

from evaluation.providers import Request, open_provider
from evaluation.studies.loading import load_file

FUNCTION = 'provider = "python"\nfunction = "bot.py:answer"\n'
CALL = {"id": "1", "type": "function", "function": {"name": "find", "arguments": '{"id": 7}'}}


def study_file(folder, entry, code=None, head=""):
    """A study `app` with no panel, two prompts and one model `bot`."""
    if code is not None:
        (folder / "bot.py").write_text(code)
    (folder / "prompts.csv").write_text("prompt_id,prompt,domain\np1,One?,chat\np2,Two?,chat\n")
    opening = 'name = "app"\nprompts = "prompts.csv"\n[rating]\nraters_per_response = 0\n'
    (folder / "study.toml").write_text(f'{opening}{head}[[models]]\nname = "bot"\n{entry}')
    return folder / "study.toml"


def loaded(folder, entry, code=None, head=""):
    return load_file(study_file(folder, entry, code, head))[0]


def endpoint(service, body='{ history = "{messages}" }', answer="data.reply"):
    url = f"{service.base_url}/chat/completions"
    return f'provider = "http"\nurl = "{url}"\nbody = {body}\nanswer = "{answer}"\n'


def ask(study, *prompts, **request):
    spec = study.design.models[0]
    provider = open_provider(spec, {})
    try:
        requests = [Request(each, 0.5, 1, 20, 3, spec.system, **request) for each in prompts]
        return provider.complete(requests, Event())
    finally:
        provider.close()

"""Importing this sets Django up for a script or a notebook. Where it is, nothing happens."""

import os

import django
from django.apps import apps
from django.conf import settings

if not apps.loading:
    if not settings.configured:
        os.environ["DJANGO_SETTINGS_MODULE"] = "driftline.settings"
    # A notebook runs its cells inside an event loop, where Django would refuse every query.
    os.environ.setdefault("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    django.setup()

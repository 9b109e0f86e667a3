"""The WSGI application, for `serve` and for any other server."""

import os

from django.core.wsgi import get_wsgi_application

from evaluation.common import extras
from evaluation.providers.permits import SITE_MARK
from evaluation.storage.versions import prepare_database

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "driftline.settings")
application = get_wsgi_application()
prepare_database()
extras.install_with(None)  # a web request never starts an install
os.environ[SITE_MARK] = "1"  # nor a user's function

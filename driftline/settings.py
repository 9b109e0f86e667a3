"""Django settings.

All that varies comes from the variables listed in docs/operating/operating.md.
"""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from driftline.config.address import site_url
from driftline.config.database_url import database_settings
from driftline.config.home import open_data_folder

DATA_FOLDER, SECRET_KEY = open_data_folder()
DEBUG = False

SITE_URL = site_url(DATA_FOLDER)
_site = urlsplit(SITE_URL)
if _site.scheme not in ("http", "https") or not _site.hostname:
    raise SystemExit(f"DRIFTLINE_URL is {SITE_URL!r}. Give a full address: https://example.org")
ALLOWED_HOSTS = [_site.hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
BEHIND_PROXY = _site.scheme == "https"  # the server itself speaks only HTTP
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_PROXY
SECURE_SSL_HOST = _site.netloc
SECURE_HSTS_SECONDS = 365 * 86400  # sent over HTTPS only
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
SILENCED_SYSTEM_CHECKS = ["security.W021"]  # HSTS preloading is for the domain's owner to ask for

MAX_REQUEST_BYTES = DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
_rate = os.environ.get("DRIFTLINE_REQUESTS_PER_MINUTE") or "3000"
if not _rate.isdecimal() or not int(_rate):
    raise SystemExit(f"DRIFTLINE_REQUESTS_PER_MINUTE is {_rate!r}. Give a whole number above 0.")
REQUESTS_PER_MINUTE = int(_rate)
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},  # one for each person or address that is counted
    }
}

INSTALLED_APPS = [
    "driftline",
    "analysis",
    "ratings",
    "evaluation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "axes",
]
MIDDLEWARE = [
    "driftline.serving.monitoring.Monitoring",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "driftline.serving.request_limits.RequestLimits",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "driftline.urls"
WSGI_APPLICATION = "driftline.wsgi.application"

DATABASES = {"default": database_settings(DATA_FOLDER)}
if "postgresql" in DATABASES["default"]["ENGINE"]:
    INSTALLED_APPS.append("procrastinate.contrib.django")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "OPTIONS": {
            "builtins": ["analysis.pages.wave_filters"],
            "context_processors": [
                "django.template.context_processors.request",
                "driftline.serving.context.program",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "access:sign_in"
CSRF_FAILURE_VIEW = "ratings.access.views.form_expired"
SESSION_COOKIE_NAME = "driftline_session"  # cookies ignore ports, so keep clear of other sites
SESSION_COOKIE_AGE = 90 * 86400
PASSWORD_RESET_TIMEOUT = 7 * 86400  # the life of an invitation link
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "ratings.access.sessions.RaterBackend",
]
_validators = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validators}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_validators}.CommonPasswordValidator"},
]
# One name at one address is paused, and never for long: an office shares its address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "ratings.access.views.locked_out"
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "csrfmiddlewaretoken"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "ratings.access.api.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["ratings.access.api.IsRater"],
    "DEFAULT_THROTTLE_CLASSES": ["driftline.serving.request_limits.Throttle"],
    "NUM_PROXIES": 0,  # the server has read X-Forwarded-For already, from a proxy that it trusts
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Driftline rater API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

_log_level = (os.environ.get("DRIFTLINE_LOG") or "info").upper()
if _log_level not in ("INFO", "WARNING", "ERROR"):
    raise SystemExit("DRIFTLINE_LOG must be info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {
        name: {"handlers": ["stderr"], "level": level}
        for name, level in {"driftline": _log_level, "django": "ERROR", "axes": "ERROR"}.items()
    }
    # On a laptop, a line for each request would bury the links that the demo prints.
    | {"driftline.requests": {"level": _log_level if BEHIND_PROXY else "WARNING"}},
}

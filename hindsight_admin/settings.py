"""Django settings. What an operator can change comes from the environment: see docs/settings.md."""

import os
from datetime import timedelta
from pathlib import Path

import dj_database_url
import platformdirs
from django.utils.csp import CSP

from hindsight_admin.exceptions import StartupError
from hindsight_admin.runtime import data_directory


def _get_env_string(name: str) -> str | None:
    """Return the stripped environment variable `name`, or None if it is unset or blank."""
    return os.environ.get(name, "").strip() or None


def _get_env_list(name: str) -> list[str]:
    """Return the non-blank, comma-separated values of the environment variable `name`."""
    return [part.strip() for part in os.environ.get(name, "").split(",") if part.strip()]


def _get_env_int(name: str, default: int) -> int:
    """Return the environment variable `name`, or `default`. Raise StartupError unless it is a positive integer."""
    value = _get_env_string(name) or str(default)
    if not value.isdecimal() or not int(value):
        raise StartupError(f"{name} must be a whole number above zero, not {value!r}.")
    return int(value)


# Before NumPy loads. Its helper threads spin after each product, on the core that the embedder needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = data_directory.get_data_directory()
CACHE_DIR = platformdirs.user_cache_path(data_directory.APP_NAME)

CHAT_MODEL = _get_env_string("HINDSIGHT_MODEL")
OTHER_CHAT_MODELS = _get_env_list("HINDSIGHT_OTHER_MODELS")
CHAT_BASE_URL = _get_env_string("OPENAI_BASE_URL")
CHAT_API_KEY = _get_env_string("OPENAI_API_KEY")
CHAT_TIMEOUT_SECONDS = _get_env_int("HINDSIGHT_MODEL_TIMEOUT", 120)
CHAT_OUTPUT_TOKENS = _get_env_int("HINDSIGHT_MODEL_OUTPUT_TOKENS", 2000)

EMBEDDING_MODEL = _get_env_string("HINDSIGHT_EMBEDDING_MODEL")
EMBEDDING_BASE_URL = _get_env_string("HINDSIGHT_EMBEDDING_BASE_URL") or CHAT_BASE_URL
# The chat vendor's key is never sent to another vendor's address.
EMBEDDING_API_KEY = _get_env_string("HINDSIGHT_EMBEDDING_API_KEY") or (
    CHAT_API_KEY if EMBEDDING_BASE_URL == CHAT_BASE_URL else None
)
EMBEDDING_BATCH_SIZE = _get_env_int("HINDSIGHT_EMBEDDING_BATCH_SIZE", 10)  # the lowest of the vendors' limits
EMBEDDING_WAIT_MILLISECONDS = _get_env_int("HINDSIGHT_EMBEDDING_WAIT_MS", 1000)
RERANKER_MODEL = _get_env_string("HINDSIGHT_RERANKER_MODEL")
RERANKER_BASE_URL = _get_env_string("HINDSIGHT_RERANKER_BASE_URL")
RERANKER_API_KEY = _get_env_string("HINDSIGHT_RERANKER_API_KEY")
SERVING_LOG_DELAY_SECONDS = 0.5

WEB_THREADS = _get_env_int("HINDSIGHT_WEB_THREADS", 16)
WORKER_CONCURRENCY = _get_env_int("HINDSIGHT_WORKER_CONCURRENCY", 64)
WORKER_SILENCE_SECONDS = _get_env_int("HINDSIGHT_WORKER_SILENCE", 20)  # after which it counts as dead
REQUESTS_PER_MINUTE = _get_env_int("HINDSIGHT_REQUESTS_PER_MINUTE", 60_000)

DEBUG = False
SECRET_KEY = data_directory.get_or_create_secret_key()
CHOSEN_HOSTS = _get_env_list("HINDSIGHT_ALLOWED_HOSTS")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *CHOSEN_HOSTS]
METRICS_KEY = _get_env_string("HINDSIGHT_METRICS_KEY")

if _get_env_string("HINDSIGHT_TLS_PROXY") == "1":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Bots and probes on the private network may pass the proxy by, and a redirect would lose a POST.
    SECURE_REDIRECT_EXEMPT = [r"^api/v1/", r"^memory/", r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
elif _get_env_string("HINDSIGHT_TLS_PROXY") not in (None, "0"):
    raise StartupError("HINDSIGHT_TLS_PROXY must be 1 or 0.")

ROOT_URLCONF = "hindsight_admin.urls"
WSGI_APPLICATION = "hindsight_admin.wsgi.application"
DATA_UPLOAD_MAX_MEMORY_SIZE = 5 * 1024 * 1024

INSTALLED_APPS = [
    "hindsight_admin",
    "memories",
    "reviews",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "heroicons",
    "procrastinate.contrib.django",
    "rest_framework",
]

MIDDLEWARE = [
    "hindsight_admin.metrics.make_request_timing_middleware",
    "django.middleware.security.SecurityMiddleware",
    "memories.api.middleware.LastCallMiddleware",
    "memories.api.middleware.ApiFastPathMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "reviews.common.middleware.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reviews.common.middleware.HtmxResponseMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

FORM_RENDERER = "reviews.common.forms.FormRenderer"

# The command line fills DATABASE_URL in when it starts the embedded server.
_database = dj_database_url.parse(
    _get_env_string("DATABASE_URL") or "postgresql:///hindsight", conn_health_checks=True
)
_database["OPTIONS"] = {
    "connect_timeout": 10,
    "prepare_threshold": 2,  # for `memories.db.prepared.prepared`; the ORM's statements are never prepared
    **_database.get("OPTIONS", {}),
    "pool": {"timeout": 10, "min_size": 2, "max_size": _get_env_int("HINDSIGHT_DATABASE_CONNECTIONS", 16)},
}
DATABASES = {"default": _database}

AUTH_USER_MODEL = "reviews.Operator"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
# Cookies are shared between ports, and Dify often runs on the same host.
SESSION_COOKIE_NAME = "hindsight_session"
CSRF_COOKIE_NAME = "hindsight_csrf"
LANGUAGE_COOKIE_NAME = "hindsight_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60

REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "reviews.api.schema.ApiOperationSchema",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Hindsight Admin",
    "VERSION": "1",
    "DESCRIPTION": "Each key belongs to one bot. Send it in the header `Authorization: Bearer KEY`.",
    "TAGS": [{"name": "Bot key", "description": "Endpoints for bots. They also accept an admin key."}],
    "PATH_CONVERTER_OVERRIDES": {"text": str},
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": [],  # keep enums inline, without generated component names
}

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # served from where they are installed, with no collectstatic step

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "hindsight_admin.logs.RedactingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "apprise": {
            "propagate": False
        },  # its lines can hold a webhook's address; the Alerts page shows failures
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # a 4xx is the caller's to see
    },
}

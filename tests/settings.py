"""The product's settings on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["DRIFTLINE_HOME"] = tempfile.mkdtemp(prefix="driftline-tests-")
atexit.register(shutil.rmtree, os.environ["DRIFTLINE_HOME"], ignore_errors=True)
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the cores are for tests that run side by side
os.environ.pop("DRIFTLINE_URL", None)
# Never the user's own database. The commands that tests start get SQLite, or an address of theirs.
os.environ["DATABASE_URL"] = os.environ.get("DRIFTLINE_TEST_DATABASE_URL", "")

from driftline.settings import *  # noqa: F403
from driftline.settings import DATA_FOLDER, DATABASES

if not os.environ.pop("DATABASE_URL"):
    # A file, not memory, so that threads meet the same locking as in production.
    DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "test.sqlite3"}
    # Waiting for the disk guards against a power cut, which a throwaway database need not survive.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

# The real hasher is slow by design.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

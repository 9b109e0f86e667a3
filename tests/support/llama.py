"""SmolLM2-135M-Instruct behind a real llama.cpp server. The fixture gives its base_url."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

import pytest

from evaluation.providers import ModelUnavailable
from tests.support.site import CHECKOUT, free_port

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONVERTER = CHECKOUT.parent / "shared" / "tools" / "to_gguf.py"


@pytest.fixture(scope="session")
def local_extra():
    """Imported here, not atop a test file, where every run and worker would wait for it."""
    torch = pytest.importorskip("torch", reason="needs the `local` extra")
    pytest.importorskip("transformers", reason="needs the `local` extra")
    torch.set_num_threads(1)  # on busy cores, threads that wait for each other are far slower


@pytest.fixture(scope="session")
def smol():
    """The smallest real chat model, downloaded."""
    pytest.importorskip("transformers", reason="needs the `local` extra")
    from evaluation.providers.checkpoints import fetch_checkpoint

    try:
        return fetch_checkpoint(SMOL, None)
    except ModelUnavailable as error:
        pytest.skip(f"needs {SMOL}: {error}")


@pytest.fixture(scope="session")
def llama_server(smol, tmp_path_factory):
    if not (shutil.which("llama-server") and shutil.which("llama-quantize")):
        pytest.skip("needs llama.cpp's llama-server and llama-quantize on PATH")
    port = free_port()
    log = tmp_path_factory.mktemp("llama") / "server.log"
    command = ["llama-server", "--host", "127.0.0.1", "--port", str(port), "--offline"]
    command += ["--model", _gguf(smol), "--alias", "smollm2-gguf", "--threads", "1"]
    command += ["--ctx-size", "8192", "--parallel", "4"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            _wait_until_loaded(port, server, log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _gguf(checkpoint):
    from platformdirs import user_cache_path

    cache = user_cache_path("driftline-tests", ensure_exists=True)
    converted = cache / f"{checkpoint.revision}.gguf"
    if converted.exists():
        return converted
    if not CONVERTER.exists():
        pytest.skip("needs ../shared/tools/to_gguf.py")
    pytest.importorskip("gguf")
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        half, full = Path(scratch, "f16.gguf"), Path(scratch, "f32.gguf")
        subprocess.run([sys.executable, CONVERTER, checkpoint.folder, half], check=True)
        subprocess.run(["llama-quantize", half, full, "F32"], check=True, capture_output=True)
        return full.replace(converted)


def _wait_until_loaded(port, server, log):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline and server.poll() is None:
        try:
            with urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
                return
        except OSError:  # not listening yet, or 503 while the model loads
            time.sleep(0.1)
    raise AssertionError(f"llama-server did not start:\n{log.read_text()}")

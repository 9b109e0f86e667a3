import shutil
import ssl
import subprocess

import httpx2
import pytest

from evaluation.providers.bounded import BoundedClient
from tests.support.fake_service import FakeService


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_client_trusts_only_the_certificates_named_when_it_was_made(tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    secure = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    secure.load_cert_chain(certificate, key)
    service = FakeService()
    service._server.socket = secure.wrap_socket(service._server.socket, server_side=True)

    def status():
        with BoundedClient(timeout=10) as client:
            return client.get(service.base_url.replace("http:", "https:")).status_code

    with service:
        with monkeypatch.context() as patch:
            patch.setenv("SSL_CERT_FILE", str(certificate))
            assert status() == 404
        with pytest.raises(httpx2.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            status()

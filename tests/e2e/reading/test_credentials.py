"""How the source proves who it is, and whom it trusts."""

import base64
import contextlib
import json
import ssl
import subprocess
import time

import pytest
from harness import REPO, FaultProxy, Prometheus
from harness.reading import (
    BUILD_INFO,
    DAY,
    END,
    MONTH_HISTORY,
    QUERY_RANGE,
    READ,
    ReadFailed,
)

# Credentials


def test_the_tenant_goes_on_every_request_and_a_new_token_on_the_next(tmp_path, proxy, connect):
    token = tmp_path / "token"
    token.write_text("first-token\n")
    source = connect(proxy.url, tenant="team-a", token_file=token)
    source.read()
    source.read("abs(queue)")
    assert {request.path for request in proxy.requests} == {BUILD_INFO, READ, QUERY_RANGE}
    sent = {(request.headers["X-Scope-OrgID"], request.headers["Authorization"]) for request in proxy.requests}
    assert sent == {("team-a", "Bearer first-token")}

    token.write_text("second-token\n")
    proxy.requests.clear()
    source.read()
    assert [request.headers["Authorization"] for request in proxy.requests] == ["Bearer second-token"]

    token.write_text("two\nlines")
    with pytest.raises(ReadFailed, match="unauthorized: .*token holds a line break"):
        source.read()
    token.unlink()
    with pytest.raises(ReadFailed, match="unauthorized: .*token: cannot be read"):
        source.read()


def test_a_401_names_the_server_and_not_the_secret_that_it_repeats(proxy, connect):
    proxy.answer(401, b"bad password open-sesame in Basic " + base64.b64encode(b"sre:open-sesame"))
    with pytest.raises(ReadFailed) as failure:
        connect(proxy.url, username="sre", password="open-sesame").read()
    assert str(failure.value) == (
        f"unauthorized: {proxy.url}: {BUILD_INFO} answered 401: bad password <secret> in Basic <secret>; "
        "check the credentials and any tenant header"
    )
    assert len(proxy.requests) == 1


def issue(proxy, token, **fields):
    proxy.answer(200, json.dumps({"access_token": token, **fields}).encode(), path="/token")


def connect_by_oauth2(connect, proxy):
    return connect(proxy.url, token_url=proxy.url + "/token", client_id="foresail", client_secret="open sesame")


def test_an_oauth2_token_is_kept_until_it_is_refused_or_about_to_expire(proxy, connect):
    def token_in_use():
        source.read(threads=4)
        return proxy.requests[-1].headers["Authorization"], len(proxy.requests_to("/token"))

    source = connect_by_oauth2(connect, proxy)
    issue(proxy, "first", expires_in=3600)
    assert token_in_use() == token_in_use() == ("Bearer first", 1)
    grant = proxy.requests[0]
    assert grant.form == {"grant_type": "client_credentials", "scope": "read metrics", "audience": "prometheus"}
    assert grant.headers["Authorization"] == "Basic " + base64.b64encode(b"foresail:open%20sesame").decode()

    issue(proxy, "second", expires_in="1")
    proxy.answer(401, path=READ, times=1)
    source.read()
    assert proxy.requests[-1].headers["Authorization"] == "Bearer second"

    issue(proxy, "third")
    time.sleep(0.55)
    assert token_in_use()[0] == "Bearer third"


def test_an_oauth2_issuer_may_want_the_secret_in_the_form_or_refuse_it(proxy, connect):
    issue(proxy, "first")
    proxy.answer(401, b'{"error": "invalid_client"}', path="/token", times=3)
    source = connect_by_oauth2(connect, proxy)
    with pytest.raises(
        ReadFailed, match="unauthorized: .* no OAuth2 token from .*/token: it answered 401: invalid_client"
    ):
        source.read()
    assert source.read()
    assert proxy.requests_to("/token")[-1].form["client_secret"] == "open sesame"


# TLS


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")

    def make(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.crt", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    make("ca")
    make("stranger")
    signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    make("server", *signed, "-addext", "subjectAltName=IP:127.0.0.1,DNS:prometheus.test")
    make("named", *signed, "-addext", "subjectAltName=DNS:localhost")
    make("client", *signed)
    return folder


@pytest.fixture(scope="module")
def guarded_url(tmp_path_factory, pki):
    """Of a Prometheus that wants TLS, a client certificate and a password."""
    tls = {"cert_file": "server.crt", "key_file": "server.key", "client_ca_file": "ca.crt"}
    web = {
        "tls_server_config": {**tls, "client_auth_type": "RequireAndVerifyClientCert"},
        "basic_auth_users": {"sre": "$2b$04$BZExle/jKxcHODQck4tC.OcRgMA/X/NoNQNpT2k6ydzLFWule5zRC"},  # open-sesame
    }
    (pki / "web.yml").write_text(json.dumps(web))
    flags = [f"--web.config.file={pki / 'web.yml'}"]
    with Prometheus(tmp_path_factory.mktemp("guarded"), MONTH_HISTORY, flags=flags) as server:
        yield f"https://{server.address}"


@pytest.mark.parametrize(
    ("changes", "failure"),
    [
        ({}, None),
        ({"read": "query_range", "min_version": "TLS13"}, None),
        ({"server_name": "prometheus.test"}, None),
        ({"ca_file": "stranger.crt", "insecure": "true"}, None),
        ({"ca_file": "stranger.crt"}, "unreachable: .* certificate is not trusted: unable to get local issuer"),
        ({"ca_file": ""}, "unreachable: .* certificate is not trusted"),
        ({"server_name": "other.test"}, "unreachable: .* hostname mismatch"),
        ({"server_name": "127.0.0.2"}, "unreachable: .* IP address mismatch"),
        ({"cert_file": "", "key_file": ""}, "unreachable: "),
        ({"password": "wrong"}, "unauthorized: .* answered 401"),
    ],
)
def test_tls_with_a_client_certificate_and_basic_auth(guarded_url, pki, connect, monkeypatch, changes, failure):
    monkeypatch.chdir(pki)
    files = {"ca_file": "ca.crt", "cert_file": "client.crt", "key_file": "client.key"}
    source = connect(guarded_url, **{**files, "username": "sre", "password": "open-sesame", **changes})
    with pytest.raises(ReadFailed, match=failure) if failure else contextlib.nullcontext():
        assert source.read("sum(tick)", start=END - 28 * DAY, step=15, count=12000) == {(): list(range(12000))}


def test_tls_names_the_host_and_follows_a_replaced_ca_file(tmp_path, prometheus, pki, connect):
    names = []
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pki / "named.crt", pki / "named.key")
    context.sni_callback = lambda _socket, name, _context: names.append(name)
    ca = tmp_path / "ca.crt"
    ca.write_bytes((pki / "ca.crt").read_bytes())
    with FaultProxy(prometheus.url, tls=context) as proxy:
        source = connect(f"https://localhost:{proxy.port}", ca_file=ca)
        assert source.read()
        with pytest.raises(ReadFailed, match="IP address mismatch"):
            connect(proxy.url, ca_file=ca).read()
        assert names == ["localhost", None]

        ca.write_bytes((pki / "stranger.crt").read_bytes())
        with pytest.raises(ReadFailed, match="not trusted"):
            source.read()


def test_a_key_of_another_certificate_is_refused_at_the_start(pki):
    settings = ["url=https://127.0.0.1", "cert_file=client.crt", "key_file=server.key"]
    probe = subprocess.run([REPO / "build/read_probe", *settings], cwd=pki, input="", capture_output=True, text=True)
    assert probe.returncode == 2
    assert "server.key does not belong to the certificate" in probe.stderr


def test_https_to_a_plain_port_points_at_the_scheme(prometheus, connect):
    with pytest.raises(ReadFailed, match="unreachable: .* TLS failed: .* scheme"):
        connect(f"https://{prometheus.address}").read()

"""Credentials, profiles, addressing and certificates."""

import json
import pickle
import shlex
import ssl
import subprocess
import threading
import time
from datetime import UTC, datetime

import bale
import numpy as np
import pytest
import servers
from s3 import refusal
from servers import KEY, SECRET
from support import run


@pytest.fixture
def aws(server, tmp_path, monkeypatch):
    """Writes AWS's two files. The server stands in for S3, and has the array s3://arrays/a.npy."""
    servers.aim_at(monkeypatch, server.url)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    (tmp_path / "arrays").mkdir()
    np.save(tmp_path / "arrays/a.npy", np.arange(4000))

    def write(config="", credentials=""):
        (tmp_path / "config").write_text(config)
        (tmp_path / "credentials").write_text(credentials)

    return write


def signer(server, **keywords):
    """The key, the region and the token of a request."""
    bale.open("s3://arrays/a.npy", **keywords)
    headers = server.requests[-1].headers
    scope = headers.get("Authorization", "=//").split("=")[1].split("/")
    return scope[0], scope[2], headers["x-amz-security-token"]


def test_profiles_are_chosen_as_by_botocore(aws, server, monkeypatch):
    import botocore.session

    aws(
        "# mine\r\n[default]\r\nregion=eu-west-1\r\n[work]\nregion = wrong\n[profile work]\n"
        "s3 =\n  region = nested\nREGION = ap-south-1\naws_access_key_id = outranked\n"
        'aws_secret_access_key = x\n[profile "a b"]\nregion = sa-east-1\n'
        "aws_access_key_id = third\naws_secret_access_key = x\n",
        "[default]\naws_access_key_id = first\naws_secret_access_key = x\n"
        "[work]\naws_access_key_id=second\naws_secret_access_key=x\naws_session_token = t==\n",
    )
    keys = {"AWS_ACCESS_KEY_ID": "variable", "AWS_SECRET_ACCESS_KEY": "x"}
    for variables in ({}, {"AWS_PROFILE": "work"}, keys):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        for profile in (None, "default", "work", "a b"):
            session = botocore.session.Session(profile=profile)
            found, region = session.get_credentials(), session.get_config_variable("region")
            assert signer(server, profile=profile) == (found.access_key, region, found.token)
    with pytest.raises(ValueError, match="no profile 'play'"):
        signer(server, profile="play")


def test_profile_reaches_a_real_server_and_its_keys_no_pickle(aws, s3, tmp_path, monkeypatch):
    keys = f"aws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}"
    aws(f"[profile p]\nservices = own\n{keys}\n[services own]\ns3 =\n endpoint_url = {s3.direct}")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    url = s3.upload(tmp_path / "arrays/a.npy")
    with pytest.raises(PermissionError, match="SignatureDoesNotMatch"):
        bale.open(url)
    monkeypatch.setenv("http_proxy", s3.proxy.endpoint)  # so no mistake leaves this machine
    monkeypatch.setenv("https_proxy", s3.proxy.endpoint)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3")
    sent = pickle.dumps(bale.open(url, profile="p") + 1)
    assert b"made-up" not in sent
    assert pickle.loads(sent)[-1] == 4000
    assert run("info", url, "--profile", "p").returncode == 0


def process(tmp_path, **answer):
    """A profile whose command counts its runs, and gives its argument as the token."""
    script = tmp_path / "my keys"
    answer = {"Version": 1, "AccessKeyId": "made", "SecretAccessKey": SECRET} | answer
    text = shlex.quote(json.dumps(answer | {"SessionToken": "%s"}))
    script.write_text(f'#!/bin/sh\necho >>"{tmp_path}/runs"\nprintf {text} "$1"\n')
    script.chmod(0o700)
    return f"[default]\ncredential_process = \"{script}\" '$HOME; '`id`\n"


def test_credential_process_runs_without_a_shell_and_again_before_expiry(aws, server, tmp_path):
    aws(process(tmp_path, Expiration=datetime.fromtimestamp(time.time() + 2, UTC).isoformat()))
    array = bale.open("s3://arrays/a.npy")
    process(tmp_path, AccessKeyId="renewed", Expiration="2200-01-01T00:00:00Z")
    time.sleep(1.1)
    assert array[-1] == 3999
    assert "renewed/" in server.requests[-1].headers["Authorization"]
    assert signer(server) == ("renewed", "us-east-1", "$HOME; `id`")
    assert (tmp_path / "runs").read_text() == "\n\n"


@pytest.mark.parametrize(
    ("answer", "message"),
    [({"Version": 2}, "Version 1"), ({"Expiration": "2001-01-01T00:00:00Z"}, "expired")],
)
def test_bad_credential_process_is_named_and_not_quoted(aws, tmp_path, answer, message):
    aws(process(tmp_path, **answer))
    with pytest.raises(ValueError, match=f"credential_process.*{message}") as failure:
        bale.open("s3://arrays/a.npy")
    assert SECRET not in str(failure.value)
    aws("[default]\ncredential_process = false")
    with pytest.raises(OSError, match="credential_process: it fails"):
        bale.open("s3://arrays/a.npy")


def test_profile_with_a_role_reads_what_is_public(aws, server):
    aws("[default]\nrole_arn = arn:aws:iam::1:role/x\nsource_profile = other")
    assert signer(server) == ("", "", None)
    server.fault = lambda request, answer: setattr(answer, "status", 403)
    with pytest.raises(PermissionError, match="export-credentials"):
        signer(server)


def test_addressing_and_requester_pays(aws, server, tmp_path, monkeypatch):
    """The server is the proxy too, so no name is looked up."""
    np.save(tmp_path / "a.npy", [1])
    monkeypatch.setenv("http_proxy", server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    aws("[default]\ns3 =\n  addressing_style = virtual")
    bale.open("s3://arrays/a.npy", endpoint="http://localhost:9")
    bale.open(
        "s3://arrays/a.npy", endpoint="http://localhost:9/", addressing="path", requester_pays=True
    )
    assert [(r.path, r.headers["x-amz-request-payer"]) for r in server.requests] == [
        ("http://arrays.localhost:9/a.npy", None),
        ("http://localhost:9/arrays/a.npy", "requester"),
    ]


def test_private_authority_is_trusted_only_if_it_is_named(aws, tmp_path, monkeypatch):
    pem, key = tmp_path / "own.pem", tmp_path / "own.key"
    make = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, key)
    names = ("AWS_CA_BUNDLE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE")
    for name in names:
        monkeypatch.delenv(name, raising=False)
    with servers.Server(tmp_path) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        endpoint = server.url.replace("http", "https")
        bale.open("s3://arrays/a.npy", endpoint=endpoint, ca_bundle=pem)
        for name in names:
            with pytest.raises(OSError, match="certificate"):
                bale.open("s3://arrays/a.npy", endpoint=endpoint)
            with monkeypatch.context() as patch:
                patch.setenv(name, str(pem))
                bale.open("s3://arrays/a.npy", endpoint=endpoint)
        server.shutdown()


def test_saving_takes_the_options_and_a_sole_writer_needs_no_conditions(s3, tmp_path):
    refused = refusal(501, "NotImplemented")
    s3.proxy.reset(lambda r: refused if r.headers.keys() & {"if-match", "if-none-match"} else None)
    with pytest.raises(OSError, match="sole_writer"):
        bale.save(f"{s3.url}/a.npy", [1])
    bale.save(f"{s3.url}/a.zarr", [2], sole_writer=True)
    assert run("convert", f"{s3.url}/a.zarr", f"{s3.url}/a.npy", "--sole-writer").returncode == 0
    assert bale.open(f"{s3.url}/a.npy").tolist() == [2]

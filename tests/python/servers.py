"""An HTTP server and an S3 server, which the tests start on loopback."""

import contextlib
import logging
import os
import re
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

KEY, SECRET, TOKEN = "made-up-key", "made-up-secret", "made-up-token"


class Handler(BaseHTTPRequestHandler):
    """Serves a folder, with ranges. The server's `fault` may change each answer, and is given the
    request and the answer."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def answer(self):
        path = self.server.root / unquote(urlsplit(self.path).path).lstrip("/")
        if not path.is_file():
            return SimpleNamespace(status=404, headers={}, body=b"no", whole=b"no")
        whole, facts = path.read_bytes(), path.stat()
        headers = {
            "ETag": f'"{facts.st_ino}-{facts.st_mtime_ns}"',
            "Last-Modified": formatdate(facts.st_mtime, usegmt=True),
        }
        answer = SimpleNamespace(status=200, headers=headers, body=whole, whole=whole)
        asked = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if self.headers.get("If-None-Match") == headers["ETag"]:
            answer.status, answer.body = 304, b""
        elif asked:
            first = int(asked[1]) if asked[1] else max(len(whole) - int(asked[2]), 0)
            answer.body = whole[first : int(asked[2]) + 1 if asked[1] else None]
            span = f"{first}-{first + len(answer.body) - 1}" if answer.body else "*"
            headers["Content-Range"] = f"bytes {span}/{len(whole)}"
            answer.status = 206 if answer.body else 416
        return answer

    def do_GET(self):
        server = self.server
        answer = self.answer()
        answer.cut = answer.stall = None
        answer.has_length = True
        with server.lock:
            server.requests.append(SimpleNamespace(path=self.path, headers=self.headers))
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        server.fault(self, answer)
        with server.lock:
            server.busy -= 1
            server.sent += len(answer.body[: answer.cut])
        self.close_connection = answer.cut is not None or not answer.has_length
        if answer.status:
            self.send_response_only(answer.status)
            answer.headers.setdefault("Date", self.date_time_string())
            length = {"Content-Length": len(answer.body)} if answer.has_length else {}
            for name, value in (answer.headers | length).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body[: answer.cut])
        time.sleep(answer.stall or 0)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.lock = Path(root), threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault = lambda request, answer: None
        self.busy = 0
        self.reset()

    def reset(self):
        self.requests, self.sent, self.most_busy = [], 0, 0

    def handle_error(self, request, address):
        """A client that has what it needs hangs up."""


@contextlib.contextmanager
def serving(root):
    with Server(root) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def ignore_ranges(request, answer):
    if answer.status in (206, 416):
        answer.status, answer.body = 200, answer.whole
        del answer.headers["Content-Range"]


def aim_at(monkeypatch, endpoint):
    """Makes that the only place that a request to S3 can go."""
    for name in ("AWS_PROFILE", "AWS_DEFAULT_REGION", "AWS_SESSION_TOKEN", "BALE_CACHE"):
        monkeypatch.delenv(name, raising=False)
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "MOTO_S3_DEFAULT_MAX_KEYS": "3",  # so that listings have pages
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


class Bucket:
    """A bucket in moto."""

    def __init__(self, monkeypatch):
        import boto3
        from moto.server import ThreadedMotoServer

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        self.server.start()
        self.endpoint = f"http://127.0.0.1:{self.server.get_host_and_port()[1]}"
        aim_at(monkeypatch, self.endpoint)
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
            region_name="us-east-1",
        )
        self.client.create_bucket(Bucket="arrays")

    def upload(self, path, **options):
        """Gives the URL of a copy of a file or a folder."""
        for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
            key = str(file.relative_to(path.parents[1]))
            self.client.put_object(Bucket="arrays", Key=key, Body=file.read_bytes(), **options)
        return f"s3://arrays/{path.relative_to(path.parents[1])}"

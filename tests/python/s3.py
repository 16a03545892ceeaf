"""A real S3 server on loopback, which checks signatures and conditions, and a proxy before it.

The fixture `s3` gives a `Site`: an empty folder of a bucket, which bale reaches through the proxy.

    bale.save(f"{s3.url}/a.zarr", values)
    s3.proxy.reset({3: "lose"})  # the fourth request from now takes effect, and gets no answer
"""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

from servers import KEY, SECRET

BUCKET = "arrays"


def find_program():
    """scripts/setup.sh puts it into the virtual environment."""
    return shutil.which("weed", path=f"{sys.prefix}/seaweedfs/bin:{os.environ['PATH']}")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


def client_of(endpoint):
    import boto3
    from botocore.config import Config

    return boto3.client(
        "s3",
        endpoint_url=endpoint,
        aws_access_key_id=KEY,
        aws_secret_access_key=SECRET,
        region_name="us-east-1",
        config=Config(retries={"total_max_attempts": 1}, proxies={}),
    )


@contextlib.contextmanager
def seaweed(folder):
    """Runs SeaweedFS with one bucket, and gives its `port` and a `client` of boto3."""
    from botocore.exceptions import BotoCoreError, ClientError

    folder = Path(folder)
    user = {
        "name": "tests",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List", "Tagging"],
    }
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    parts = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = free_ports(len(parts))
    command = [
        *(find_program(), "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=."),
        *("-master.telemetry=false", "-s3.port.iceberg=0", "-s3.config=users.json"),
        *("-master.raftHashicorp", "-master.electionTimeout=600ms"),
        "-master.heartbeatInterval=450ms",
        *("-master.volumeSizeLimitMB=20000", "-volume.minFreeSpace=0"),
        *("-volume.max=1", f"-filer.collection={BUCKET}"),  # it needs no more
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{part}={port}" for part, port in zip(parts, ports, strict=True)),
    ]
    log = folder / "log"
    with (
        log.open("w") as out,
        subprocess.Popen(command, cwd=folder, stdout=out, stderr=out) as weed,
    ):
        try:
            client, deadline = client_of(f"http://127.0.0.1:{ports[0]}"), time.monotonic() + 120
            while True:
                with contextlib.suppress(BotoCoreError, ClientError):
                    client.create_bucket(Bucket=BUCKET)
                with contextlib.suppress(BotoCoreError, ClientError):
                    for key in ("first", "ready"):  # after the first, it rests for 15 s
                        client.put_object(Bucket=BUCKET, Key=key, Body=b"yes")
                    break
                if weed.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"SeaweedFS does not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.1)
            yield SimpleNamespace(port=ports[0], client=client)
        finally:
            weed.kill()
            for port in ports:  # it has no option for the place of these
                for leftover in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                    leftover.unlink()


def read_message(stream, has_body=True):
    """The head and the body of a request or an answer, as they were sent; or None at the end."""
    head = b""
    while (line := stream.readline()) != b"\r\n":
        if not line:
            return None
        head += line
    if head.startswith(b"HTTP/1.1 100"):
        return read_message(stream, has_body)
    length = re.search(rb"(?im)^content-length: *(\d+)", head)
    body = stream.read(int(length[1])) if length and has_body else b""
    if has_body and re.search(rb"(?im)^transfer-encoding: *chunked", head):
        while size := int((line := stream.readline()).split(b";")[0], 16):
            body += line + stream.read(size + 2)
        body += line + stream.readline()
    return None if length and has_body and len(body) < int(length[1]) else (head, body)


def refusal(status, code, headers=""):
    """An action for the proxy: to answer so in the server's place."""
    body = f"<Error><Code>{code}</Code></Error>"
    return f"HTTP/1.1 {status} No\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()


ANSWERS = {
    "throttle": refusal(503, "SlowDown", "Retry-After: 0\r\n"),
    "refuse": refusal(403, "AccessDenied"),
}


class Relay(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target)) as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with server.makefile("rb") as answers:
                while (message := read_message(self.rfile)) and self.relay(
                    *message, server, answers
                ):
                    pass

    def relay(self, head, body, server, answers):
        proxy = self.server
        first, *lines = head.decode().splitlines()
        method, path, _ = first.split()
        headers = {name.lower(): value for name, _, value in (x.partition(": ") for x in lines)}
        request = SimpleNamespace(method=method, path=path, headers=headers, size=len(body))
        request.status, request.received = None, 0
        with proxy.lock:
            request.number = len(proxy.requests)
            proxy.requests.append(request)
            proxy.busy += 1
            proxy.most_busy = max(proxy.most_busy, proxy.busy)
        try:
            plan = proxy.plan
            action = plan(request) if callable(plan) else plan.get(request.number)
            if callable(action):
                action = action()
            time.sleep(proxy.delay)
            if action == "cut":
                return False
            answer = ANSWERS.get(action, action)
            if not isinstance(answer, bytes):
                server.sendall(head + b"\r\n" + body)
                head, body = read_message(answers, method != "HEAD")
                answer, request.received = head + b"\r\n" + body, len(body)
            elif method == "HEAD":
                answer = answer[: answer.index(b"\r\n\r\n") + 4]
            request.status = int(answer[9:12])
            proxy.after(request)
        finally:
            with proxy.lock:
                proxy.busy -= 1
        if action != "lose":
            self.wfile.write(answer)
        return action != "lose" and not re.search(rb"(?im)^connection: *close", head)


class Proxy(ThreadingTCPServer):
    """Passes requests on unchanged, each `delay` seconds late, and notes them in `requests`.

    `plan` is a dict from a request's number to an action, or a function from a request to one:

    None        pass it on
    "cut"       hang up before the server hears of it
    "lose"      pass it on, and hang up in place of the answer
    "throttle"  answer 503 SlowDown
    "refuse"    answer 403, which is not tried again
    bytes       answer that; see `refusal`
    a function  call it first, as for a rival's write, and take the action that it gives

    `after` is called with each request once the server has answered, before the client knows.
    """

    daemon_threads = True
    request_queue_size = 512

    def __init__(self, target, delay=0):
        super().__init__(("127.0.0.1", 0), Relay)
        self.target, self.delay, self.lock = target, delay, threading.Lock()
        self.endpoint = f"http://127.0.0.1:{self.server_address[1]}"
        self.busy = self.connections = 0
        self.reset()

    def reset(self, plan=None, after=lambda request: None):
        self.requests, self.most_busy, self.plan, self.after = [], 0, plan or {}, after

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        """A client may hang up at any time; a plan's own failure is shown."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)


@contextlib.contextmanager
def proxying(target, delay=0):
    with Proxy(target, delay) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class Site:
    """A new folder of the bucket. Its methods go straight to the server, past the proxy."""

    def __init__(self, server, proxy):
        self.client, self.proxy, self.prefix = server.client, proxy, uuid.uuid4().hex
        self.direct = f"http://127.0.0.1:{server.port}"

    @property
    def url(self):
        return f"s3://{BUCKET}/{self.prefix}"

    def keys(self):
        pages = self.client.get_paginator("list_objects_v2")
        found = pages.paginate(Bucket=BUCKET, Prefix=f"{self.prefix}/").search("Contents[].Key")
        return sorted(key.partition("/")[2] for key in found if key and not key.endswith("/"))

    def read(self, key):
        return self.client.get_object(Bucket=BUCKET, Key=f"{self.prefix}/{key}")["Body"].read()

    def write(self, key, data):
        self.client.put_object(Bucket=BUCKET, Key=f"{self.prefix}/{key}", Body=data)

    def upload(self, path):
        """Gives the URL of a copy of a file or a folder."""
        for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
            self.write(str(file.relative_to(path.parent)), file.read_bytes())
        return f"{self.url}/{path.name}"

    def open_uploads(self):
        uploads = self.client.list_multipart_uploads(Bucket=BUCKET).get("Uploads", [])
        return [upload["Key"] for upload in uploads if self.prefix in upload["Key"]]

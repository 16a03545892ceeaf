"""Runs the C suite of stores against those that need a server."""

import subprocess

import pytest
from s3 import refusal
from support import PROGRAM


def suite(*arguments):
    done = subprocess.run(
        [PROGRAM.with_name("test_stores"), *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_each_store_on_a_server_passes_the_suite(tmp_path, server, s3):
    samples = tmp_path / "samples"
    samples.mkdir()
    suite("--seed", samples)
    urls = {"http": f"{server.url}/samples", "s3": s3.upload(samples)}
    assert suite("--schemes").split() == list(urls), "a new store needs a server here"
    for url in urls.values():
        assert "a_whole_object_comes_back" in suite(url)


SMALL, LARGE = 100, 17 * 2**20


def content(size):
    return (bytes(range(251)) * (size // 251 + 1))[:size]


def put(s3, size, condition):
    return suite(s3.url, str(size), condition).strip()


def commits(request):
    """Whether it is the request that makes the object appear."""
    return (request.method, request.path.rpartition("/")[2][:12]) in [
        ("PUT", "key"),
        ("POST", "key?uploadId"),
    ]


def once(test, action):
    actions = [action]
    return lambda request: actions.pop() if actions and test(request) else None


@pytest.mark.parametrize("fault", ["cut", "lose"])
@pytest.mark.parametrize("condition", ["absent", "match"])
def test_put_survives_a_fault_at_any_request(s3, condition, fault):
    for number in range(3):
        s3.prefix += "x"
        if condition == "match":
            s3.write("key", b"old")
        s3.proxy.reset({number: fault})
        assert put(s3, SMALL, condition) == "done"
        assert (s3.keys(), s3.read("key")) == (["key"], content(SMALL))


@pytest.mark.parametrize(
    "fault", ["lose", refusal(409, "ConditionalRequestConflict")], ids=["lose", "409"]
)
def test_upload_in_parts_survives_faults_and_leaves_nothing_open(s3, fault):
    start, part = once(lambda r: "uploads" in r.path, "lose"), once(lambda r: r.size > 999, "cut")
    end = once(commits, fault)
    s3.proxy.reset(lambda request: start(request) or part(request) or end(request))
    assert put(s3, LARGE, "absent") == "done"
    assert s3.read("key") == content(LARGE)
    assert not s3.open_uploads()


@pytest.mark.parametrize(
    ("action", "outcome"),
    [("refuse", "403, AccessDenied"), (refusal(200, "InternalError"), "200, InternalError")],
    ids=["403", "200"],
)
def test_failed_upload_is_aborted(s3, action, outcome):
    doomed = commits if isinstance(action, bytes) else lambda r: "partNumber=2" in r.path
    s3.proxy.reset(lambda request: action if doomed(request) else None)
    assert outcome in put(s3, LARGE, "always")
    assert (s3.keys(), s3.open_uploads()) == ([], [])


@pytest.mark.parametrize(("size", "fault"), [(SMALL, None), (SMALL, "cut"), (LARGE, None)])
@pytest.mark.parametrize("condition", ["absent", "match"])
def test_rival_who_comes_first_wins(s3, condition, size, fault):
    if condition == "match":
        s3.write("key", b"old")
    s3.proxy.reset(once(commits, lambda: put(s3, 5, condition) and fault))
    assert put(s3, size, condition) == "conflict"
    assert (s3.read("key"), s3.open_uploads()) == (content(5), [])


@pytest.mark.parametrize(("rival", "outcome"), [("match", "done"), ("always", "is unknown")])
def test_lost_answer_is_no_conflict_when_a_rival_follows(s3, rival, outcome):
    s3.proxy.reset(once(commits, "lose"))
    follow = once(commits, lambda: put(s3, 5, rival))
    s3.proxy.after = lambda request: (follow(request) or str)()
    assert outcome in put(s3, SMALL, "absent")
    assert s3.read("key") == content(5)


def test_server_that_ignores_conditions_is_refused(s3):
    agreed = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
    s3.proxy.reset(lambda request: agreed)
    assert "no conditional writes" in put(s3, SMALL, "absent")
    assert not any(map(commits, s3.proxy.requests))

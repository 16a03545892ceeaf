"""Runs the C suite of stores against those that need a server."""

import subprocess

from support import PROGRAM


def suite(*arguments):
    done = subprocess.run(
        [PROGRAM.with_name("test_stores"), *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_each_store_on_a_server_passes_the_suite(tmp_path, server, bucket):
    samples = tmp_path / "samples"
    samples.mkdir()
    suite("--seed", samples)
    urls = {"http": f"{server.url}/samples", "s3": bucket.upload(samples)}
    assert suite("--schemes").split() == list(urls), "a new store needs a server here"
    for url in urls.values():
        assert "a_whole_object_comes_back" in suite(url)

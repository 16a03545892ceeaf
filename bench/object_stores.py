"""Zarr on S3, read and written through a proxy that delays each request, beside its other clients.

The server, the proxy and the client share the machine's cores. The peers get 128 requests at once,
which is more than their defaults.
"""

import argparse
import itertools
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import bale
import fields
import measure
import numpy as np
import obstore
import tensorstore
import zarr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/python"))
import s3  # type: ignore[import-not-found]

REQUESTS = 128
LAYOUTS: dict[str, dict[str, Any]] = {
    "1 MB chunks": {"chunks": (96, 37, 72)},
    "128 kB chunks": {"chunks": (12, 37, 72)},
    "shards of those": {"chunks": (12, 37, 72), "shards": (384, 74, 144)},
}
Work = Callable[[], Any]


def serve_proxy(port: int, delay: float, pipe: Connection) -> None:
    """In a process of its own, so that it waits for no client's interpreter."""
    with s3.proxying(port, delay) as proxy:
        pipe.send(proxy.endpoint)
        pipe.recv()


def for_zarr(key: str) -> Any:
    store = obstore.store.S3Store(
        s3.BUCKET,
        prefix=key,
        endpoint=os.environ["AWS_ENDPOINT_URL"],
        client_options={"allow_http": True},
    )
    return zarr.storage.ObjectStore(store)


def for_tensorstore(key: str, **more: Any) -> Any:
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    place: dict[str, Any] = {"bucket": s3.BUCKET, "path": f"{key}/", "endpoint": endpoint}
    signing = {"aws_region": "us-east-1", "aws_credentials": {"type": "environment"}}
    # Otherwise it asks before each put, and never gets past SeaweedFS's answer for an absent key.
    place["use_conditional_write"] = True
    context = {"s3_request_concurrency": {"limit": REQUESTS}}
    spec = {"driver": "zarr3", "kvstore": {"driver": "s3", **place, **signing}, "context": context}
    return tensorstore.open(spec | more).result()


def readers(key: str, index: Any) -> list[Work]:
    return [
        lambda: np.asarray(bale.open(f"s3://{s3.BUCKET}/{key}")[index]),
        lambda: zarr.open_array(for_zarr(key), mode="r", zarr_format=3)[index],
        lambda: for_tensorstore(key)[index].read().result(),
    ]


def writers(key: str, values: np.ndarray, layout: dict[str, Any], metadata: Any) -> list[Work]:
    """Each run makes a new array, with zarr-python's default codec, and gives its key."""
    keys = (f"{number}-{key}" for number in itertools.count())

    def with_bale() -> str:
        bale.save(f"s3://{s3.BUCKET}/{(new := next(keys))}", values, codec="zstd", **layout)
        return new

    def with_zarr() -> str:
        zarr.create_array(for_zarr(new := next(keys)), data=values, **layout)
        return new

    def with_tensorstore() -> str:
        for_tensorstore(new := next(keys), create=True, metadata=metadata).write(values).result()
        return new

    return [with_bale, with_zarr, with_tensorstore]


def compare(name: str, values: np.ndarray, runs: int, writes: bool) -> list[list[str]]:
    key = f"{name.replace(' ', '-')}.zarr"
    metadata = zarr.create_array(for_zarr(key), data=values, **LAYOUTS[name]).metadata.to_dict()
    time.sleep(4)  # as with any but the newest data, bale then need not ask whether it changed
    jobs = {}
    for job, index in ("read", np.s_[...]), ("series", np.s_[:, 30, 70]):
        jobs[job] = readers(key, index)
        for reader in jobs[job]:
            np.testing.assert_array_equal(reader(), values[index])
    if writes:
        jobs["write"] = writers(key, values, LAYOUTS[name], metadata)
        for writer in jobs["write"]:
            np.testing.assert_array_equal(readers(writer(), ...)[2](), values)
    rows = []
    for job, works in jobs.items():
        times = measure.medians(works, runs)
        ratio = min(times[1:]) / times[0]
        shown = [f"{1e3 * seconds:.0f}" for seconds in times]
        rows.append([name, job, *shown, f"{ratio:.2f}x", measure.verdict(ratio, 1)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--delay", type=float, default=0.03, help="seconds for each request")
    parser.add_argument("--elements", type=int, default=1 << 25)
    parser.add_argument("--only-read", action="store_true")
    given = parser.parse_args()
    values = fields.repeated(fields.load("winds")[0], given.elements)
    zarr.config.set({"async.concurrency": REQUESTS})
    spawner = multiprocessing.get_context("spawn")
    ours, theirs = spawner.Pipe()
    with measure.scratch_folder() as folder, s3.seaweed(folder) as server:
        arguments = (server.port, given.delay, theirs)
        spawner.Process(target=serve_proxy, args=arguments, daemon=True).start()
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ.update(
            AWS_ENDPOINT_URL=ours.recv(),
            AWS_ACCESS_KEY_ID=s3.KEY,
            AWS_SECRET_ACCESS_KEY=s3.SECRET,
            AWS_REGION="us-east-1",
            AWS_CONFIG_FILE=os.devnull,
            AWS_SHARED_CREDENTIALS_FILE=os.devnull,
            AWS_EC2_METADATA_DISABLED="true",
        )
        rows = [
            row
            for name in LAYOUTS
            for row in compare(name, values, given.runs, not given.only_read)
        ]
        ours.send(None)  # ends the proxy
    print(f"{values.nbytes / 1e6:.0f} MB of winds, {1e3 * given.delay:g} ms a request; times in ms")
    measure.print_table(
        ["layout", "job", "bale", "zarr-python", "TensorStore", "speed", "target"], rows
    )
    measure.print_machine("zarr", "obstore", "tensorstore")


if __name__ == "__main__":
    main()

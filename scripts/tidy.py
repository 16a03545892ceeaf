"""Runs clang-tidy on every C file. A kernel is checked in a few of its builds."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KERNELS = ["avx2_all", "avx2_float32", "avx2_int16", "scalar_float64", "scalar_boolean"]
KERNELS += [f"avx2_uint32.dir/src/kernel/typed/{file}" for file in ("sort", "search", "argmax")]
KERNELS += [
    "avx2_uint64.dir/src/kernel/typed/positions",
    "avx2_uint32.dir/src/kernel/typed/entropy",
]
KERNELS += ["avx2_complex128", "avx2_float16.dir/src/kernel/typed/small_float", "avx2_time"]
KERNELS += ["avx2_float8_e4m3fnuz"]


def tidy(database: str, file: str) -> bool:
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, file], capture_output=True, text=True, check=False
    )
    if result.returncode:
        print(result.stdout or result.stderr)
    return result.returncode == 0


def main() -> int:
    commands = [
        entry
        for entry in json.loads(Path("build/compile_commands.json").read_text())
        if "/kernel/typed/" not in entry["file"]
        or any(name in entry["command"] for name in KERNELS)
    ]
    # The analyzer loses track of va_start in a second build of a file.
    kept = {x["command" if "/kernel/typed/" in x["file"] else "file"]: x for x in commands}
    commands = list(kept.values())
    files = sys.argv[1:] or sorted({x["file"] for x in commands if x["file"].endswith(".c")})
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(commands))
        passed = list(pool.map(lambda file: tidy(database, file), files))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

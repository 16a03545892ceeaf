"""Turns a plain wheel into two for manylinux: bale, and the compiler's plugin.

usage: repair.py WHEEL WORK_FOLDER OUTPUT_FOLDER CONDA_PREFIX...

auditwheel does the vendoring. Before that, this gathers the libraries and their licences, and gives
a private name to two that auditwheel would expect of the user's system.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

PLATFORM = "manylinux_2_28_x86_64"
MOST_BYTES = 30_000_000
NM, STRIP = "x86_64-conda-linux-gnu-nm", "x86_64-conda-linux-gnu-strip"

SYSTEM = (
    "ld-linux",
    *(f"lib{x}." for x in ("c", "dl", "gcc_s", "m", "pthread", "resolv", "rt", "z")),
)
# conda-forge's libraries need a later libstdc++ than such a system has, and small ones lack Expat.
PRIVATE = {"libstdc++.so.6": "libbale_stdc++.so.6", "libexpat.so.1": "libbale_expat.so.1"}

# Code that is compiled or copied in, from conda's packages and from Python's.
COMPILED_IN = {
    "bale": ["fast_float", "fmt", "xxhash", "zfp", "zlib-ng"],
    "bale_compiler": ["llvmdev"],
}
COPIED_IN = ["blosc2", "scipy-openblas32"]


def run(*command: str | Path, **environment: str) -> str:
    return subprocess.check_output(command, text=True, env=os.environ | environment)


def binaries(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def needed(binary: Path) -> list[str]:
    return [
        x for x in run("patchelf", "--print-needed", binary).split() if not x.startswith(SYSTEM)
    ]


def gather(tree: Path, stage: Path, prefixes: list[Path]) -> list[Path]:
    """Copies all that the tree's binaries load to `stage`, and returns the originals."""
    stage.mkdir()
    for own in tree.glob("bale/libbale.so.*"):
        run(STRIP, "--strip-unneeded", own, "-o", stage / own.name)
        own.unlink()
    originals, pending = [], binaries(tree) + binaries(stage)
    while pending:
        for name in needed(pending.pop()):
            if not (stage / name).exists():
                original = next(
                    filter(Path.exists, (p / "lib" / name for p in prefixes)), Path(name)
                )
                run(STRIP, "--strip-unneeded", original, "-o", stage / name)
                originals.append(original)
                pending.append(original)
    return originals


def make_private(tree: Path, stage: Path) -> None:
    """Renames the PRIVATE libraries, and each symbol of libstdc++. The loader shares some of those
    by name across the process, and two runtimes that share half their state crash."""
    symbols = run(NM, "-DP", "--defined-only", stage / "libstdc++.so.6")
    rows = (line.split() for line in symbols.splitlines())
    names = {row[0].partition("@")[0] for row in rows if row[1] != "A"}  # "A" names a version
    renamed = stage / "renamed.txt"
    renamed.write_text("".join(f"{name} bale{name}\n" for name in sorted(names)))
    for binary in binaries(tree) + binaries(stage):
        run("patchelf", "--remove-rpath", binary)
        libraries = [binary.name, *needed(binary)]
        if "libstdc++.so.6" in libraries:
            run("patchelf", "--rename-dynamic-symbols", renamed, binary)
            # So too its versions, or auditwheel would take them for demands on the system's.
            content = binary.read_bytes().replace(b"\0GLIBCXX_3", b"\0BALECXX_3")
            binary.write_bytes(content.replace(b"\0CXXABI_", b"\0BALABI_"))
        for name in PRIVATE.keys() & libraries:
            if name == binary.name:
                run(
                    "patchelf",
                    "--set-soname",
                    PRIVATE[name],
                    binary,
                    "--output",
                    stage / PRIVATE[name],
                )
            else:
                run("patchelf", "--replace-needed", name, PRIVATE[name], binary)


def add_conda_licences(
    folder: Path, prefixes: list[Path], files: list[Path], names: list[str]
) -> None:
    """Of the packages that have the files or the names, with a list that leads to their sources."""
    rows = {}
    for prefix in reversed(prefixes):
        for path in (prefix / "conda-meta").glob("*.json"):
            record = json.loads(path.read_text())
            name = record["name"]
            if name in names or {prefix / file for file in record["files"]} & {*files}:
                rows[name] = f"{name} {record['version']} {record['build']}: {record['license']}\n"
                source = Path(record["extracted_package_dir"], "info", "licenses")
                if name == "libstdcxx":
                    source = prefix / "share" / "licenses" / "libstdc++"
                if name != "libsqlite":  # which is in the public domain
                    shutil.copytree(source, folder / name, dirs_exist_ok=True)
    # The package of libstdc++ has only its exception to the GPL, whose text patchelf has.
    [gpl] = (x for x in metadata.files("patchelf") or [] if x.name == "COPYING")
    (folder / "libstdcxx" / "GPL-3").write_text(gpl.read_text())
    (folder / "PACKAGES").write_text(
        "This wheel has code of these packages from conda-forge. The recipe of each, which names\n"
        "its source, is in its conda package and at https://github.com/conda-forge.\n\n"
        + "".join(sorted(rows.values()))
    )


def add_python_licences(folder: Path) -> None:
    for name in COPIED_IN:
        files = [x for x in metadata.files(name) or [] if "licen" in str(x).lower()]
        (folder / name).write_text("\n".join(x.read_text() for x in files if x.suffix != ".py"))
    header = metadata.distribution("pythran").locate_file(
        "pythran/pythonic/numpy/fft/pocketfft.hpp"
    )
    (folder / "pocketfft").write_text(header.read_text().partition("*/")[0] + "*/\n")


def split_off_compiler(tree: Path) -> Path:
    version = tree.name.removeprefix("bale-")
    other = tree.with_name(f"bale_compiler-{version}")
    info, other_info = tree / f"{tree.name}.dist-info", other / f"{other.name}.dist-info"
    (other / "bale_compiler").mkdir(parents=True)
    shutil.move(tree / "bale" / f"libbale-llvm-{version}.so", other / "bale_compiler")
    shutil.copytree(info / "licenses", other_info / "licenses")
    shutil.copy(info / "WHEEL", other_info)
    (other_info / "METADATA").write_text(
        f"Metadata-Version: 2.4\nName: bale-compiler\nVersion: {version}\n"
        f"Summary: The compiler of bale, with LLVM\nRequires-Dist: bale=={version}\n"
    )
    return other


def main(wheel: Path, work: Path, output: Path, *prefixes: Path) -> None:
    run("wheel", "unpack", "--dest", work, wheel)
    [bale] = work.iterdir()
    for tree in (bale, split_off_compiler(bale)):
        name = tree.name.partition("-")[0]
        stage, licences = work / f"{name}.libs", tree / f"{tree.name}.dist-info" / "licenses"
        libraries = gather(tree, stage, [*prefixes])
        make_private(tree, stage)
        add_conda_licences(licences, [*prefixes], libraries, COMPILED_IN[name])
        if tree == bale:
            add_python_licences(licences)
        run("wheel", "pack", "--dest-dir", work, tree)
        repair = ["auditwheel", "repair", "--plat", PLATFORM, "--only-plat", "-z9", "--wheel-dir"]
        run(*repair, output, *work.glob(f"{name}-*.whl"), AUDITWHEEL_LD_LIBRARY_PATH=str(stage))
    [result] = output.glob("bale-*.whl")
    if result.stat().st_size > MOST_BYTES:
        sys.exit(f"{result} has {result.stat().st_size:,} bytes, and may have {MOST_BYTES:,}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

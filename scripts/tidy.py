"""Runs clang-tidy on C++ and CUDA sources, with the flags of a build's compilation database."""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Kernels take their arguments by value, and count in 32 bits from unsigned thread indices.
NOT_FOR_KERNELS = (
    "-performance-unnecessary-value-param,"
    "-bugprone-implicit-widening-of-multiplication-result,"
    "-bugprone-narrowing-conversions"
)


def clang_flags(command: str) -> list[str]:
    """The definitions and search paths of a g++ or nvcc command, in clang's spelling."""
    compiler, *words = shlex.split(command.replace("-isystem=", "-isystem "))
    if Path(compiler).name == "ccache":
        compiler = words[0]
    flags = ["-std=c++20", "-fopenmp"]
    for before, word in zip(["", *words], words):
        if word == "-DSUNDOG_REMOTE_KERNELS=1":  # it would bring in NVSHMEM's device headers
            continue
        if word.startswith(("-D", "-I", "-isystem")) or before == "-isystem":
            flags.append(word)
    if Path(compiler).name == "nvcc":
        toolkit = Path(compiler).resolve().parent.parent
        flags += ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}"]
        flags += ["-isystem", f"{toolkit}/include/cccl", "-Wno-unknown-cuda-version"]
    return flags


def tidy(source: Path, flags: list[str]) -> bool:
    exceptions = [f"--checks={NOT_FOR_KERNELS}"] if "-xcuda" in flags else []
    command = ["clang-tidy-22", "--quiet", *exceptions, str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    database = json.loads((arguments.build / "compile_commands.json").read_text())
    flags = {Path(entry["file"]).resolve(): clang_flags(entry["command"]) for entry in database}
    sources = [file.resolve() for file in arguments.files if file.suffix in (".cpp", ".cu")]
    for source in sources:
        # Stand-ins for an optional part borrow the flags of the code beside them.
        if source not in flags and not needs_a_missing_package(source):
            beside = (f for f in flags if f.parent == source.parent and f.suffix == source.suffix)
            flags[source] = flags[next(beside)]
    for source in sources:
        if source not in flags:
            print(f"clang-tidy: skipped {source.name}, which needs a package that wasn't found")
        elif source.suffix == ".cu" and "#include <nvshmem.h>" in source.read_text():
            print(f"clang-tidy: skipped {source.name}: clang can't read NVSHMEM's device headers")
            del flags[source]
    sources = sorted((s for s in sources if s in flags), key=lambda s: -s.stat().st_size)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        clean = list(pool.map(lambda source: tidy(source, flags[source]), sources))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} sources are clean")
    return 0 if all(clean) else 1


def needs_a_missing_package(source: Path) -> bool:
    """For a source that the build left out: whether it can't be parsed here either."""
    return source.suffix == ".cu" or any(
        name in source.stem and not source.stem.startswith("no_")
        for name in ("kokkos", "nccl", "nvshmem", "mpi")
    )


if __name__ == "__main__":
    sys.exit(main())

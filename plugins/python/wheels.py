"""Builds wheels that hold the binary beside the client and the SDK."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The binary is static, so it suits any C library. Go 1.26 needs macOS 12.
PLATFORM_TAGS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def platform_of(binary: Path) -> str:
    settings = dict(re.findall(r"\b(GOOS|GOARCH)=(\w+)", output_of("go", "version", "-m", binary)))
    return PLATFORM_TAGS[settings["GOOS"], settings["GOARCH"]]


def build_pure(scratch: Path) -> Path:
    """Builds from a copy, since setuptools leaves files beside the source."""
    here, source = Path(__file__).resolve().parent, scratch / "source"
    shutil.copytree(here / "linklab", source / "linklab")
    for file in (here / "pyproject.toml", here.parents[1] / "LICENSE"):
        shutil.copy(file, source)
    output_of(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", scratch, source)
    return next(scratch.glob("*.whl"))


def add_binary(pure: Path, binary: Path, out: Path) -> Path:
    """pip installs the binary as a script, so that `linklab` on the PATH starts without Python."""
    wheel = (sys.executable, "-m", "wheel")
    with tempfile.TemporaryDirectory() as scratch:
        output_of(*wheel, "unpack", "--dest", scratch, pure)
        unpacked = next(Path(scratch).iterdir())
        scripts = unpacked / f"{unpacked.name}.data" / "scripts"
        scripts.mkdir(parents=True)
        shutil.copy(binary, scripts / "linklab")
        output_of(*wheel, "pack", "--dest-dir", scratch, unpacked)
        tagged = output_of(*wheel, "tags", "--platform-tag", platform_of(binary), Path(scratch, pure.name)).strip()
        return Path(shutil.copy(Path(scratch, tagged), out))


def main() -> None:
    parser = argparse.ArgumentParser(description="Build a wheel for each binary.")
    parser.add_argument("out", type=Path, help="the folder for the wheels")
    parser.add_argument("binaries", type=Path, nargs="+")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        pure = build_pure(Path(scratch))
        for binary in arguments.binaries:
            print(add_binary(pure, binary, arguments.out))


if __name__ == "__main__":
    main()

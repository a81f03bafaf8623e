"""The first release, taken from git, to run side by side with the working tree."""

import os
import subprocess
import tarfile
from functools import cache
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASE = "b43cab8"


@cache
def release_folder() -> Path:
    folder = ROOT / "build" / f"release-{RELEASE}"
    if not folder.is_dir():
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder


def release_environment() -> dict[str, str]:
    """With this environment, and in :func:`release_folder`, Python imports the release."""
    folder = release_folder()
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (folder, folder / "verify")))}

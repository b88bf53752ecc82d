"""Puts the `ebb` program in the wheel, and names the wheel for the program's platform.

deploy/release sets the variables. Without them the program is built from the checkout, for this machine.

EBB_PROGRAM    a program that is built already
EBB_PLATFORM   the wheel's platform tag
EBB_VERSION    the release, such as v1.2.0
EBB_NOTICES    a file with the licences of the code in the program
"""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.version import InvalidVersion, Version


class VersionHook(MetadataHookInterface):  # type: ignore[misc]
    def update(self, metadata: dict[str, Any]) -> None:
        release = os.environ.get("EBB_VERSION", "source")
        try:
            metadata["version"] = str(Version(release))
        except InvalidVersion:  # such as a commit's name
            metadata["version"] = "0+" + ".".join(re.findall("[A-Za-z0-9]+", release))


class ProgramHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        platform = os.environ.get("EBB_PLATFORM") or re.sub("[-.]", "_", sysconfig.get_platform())
        name = "ebb.exe" if platform.startswith("win") else "ebb"
        self.folder = tempfile.TemporaryDirectory()
        # An editable install runs the checkout's files, so the program must lie among them.
        program = Path(self.root, "ebb", "bin", name) if version == "editable" else Path(self.folder.name, name)
        program.parent.mkdir(exist_ok=True)
        self.provide(program)
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        if version != "editable":
            build_data["force_include"][str(program)] = f"ebb/bin/{name}"
        if notices := os.environ.get("EBB_NOTICES"):
            build_data["extra_metadata"][notices] = "NOTICES.txt"

    def provide(self, program: Path) -> None:
        parent = Path(self.root).parent
        if "EBB_PROGRAM" in os.environ or not (parent / "go.mod").exists():
            # A release's archive has the program beside this folder.
            shutil.copy(os.environ.get("EBB_PROGRAM", parent / program.name), program)
        elif shutil.which("go"):
            subprocess.run(["go", "build", "-ldflags=-s", "-o", program, "./cmd/ebb"], cwd=parent, check=True)
        else:
            raise RuntimeError("building Ebb from its source needs Go: install that, or a wheel of a release")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()

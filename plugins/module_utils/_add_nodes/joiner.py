# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Running `oc adm node-image`, which leaves a privileged namespace behind when it is stopped."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from .._clients.kube import NAMESPACES, SECRETS, Kube, secret_value
from .._clients.program import Running, find_program, run_program, write_kubeconfig
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.files import private_folder
from .._core.input_files import given_document, secret_file_options
from .._core.run import Run
from .._core.versions import Version

OC = Rule("oc_program", "`oc` is there, and is 4.17 or later (4.18 for PXE).", about_caller=True)

OC_OPTIONS: Json = {
    "oc_binary": {"type": "path", "default": "oc"},
    **secret_file_options("registry_config"),
    "registry_ca_cert": {"type": "path"},
    "registry_insecure": {"type": "bool", "default": False},
}
CONFIG = "openshift-config"


class OcOptions(TypedDict):
    oc_binary: str
    registry_ca_cert: str | None
    registry_insecure: bool


def oc_check(run: Run, oldest: Version) -> Check:
    remedy = f"Install oc {oldest.series} or later, best that of the cluster's release, or give oc_binary."
    name = run.options(OcOptions)["oc_binary"]
    if not (binary := find_program(name)):
        return OC.failed(f"The program {name} was not found.", remedy)
    try:
        said = json.loads(run_program([binary, "version", "--client", "--output=json"], 60))
    except (RunbookError, ValueError) as error:
        return OC.failed(f"{binary} does not say its version: {error}", remedy)
    version = Version.of(dig(said, "releaseClientVersion") or dig(said, "clientVersion", "gitVersion"))
    if version < oldest:
        return OC.failed(f"{binary} is version {version.series}.", remedy)
    return OC.passed(f"{binary} is version {version.series}.")


def cluster_pull_secret(kube: Kube) -> bytes | None:
    return secret_value(kube.get(SECRETS.within(CONFIG), "pull-secret"), ".dockerconfigjson")


class Joiner:
    """`folder` is private, and is gone afterwards."""

    def __init__(self, program: Running, folder: Path) -> None:
        self.program, self.folder = program, folder
        self._seen = 0

    def news(self) -> list[str]:
        """What it has said since the last call."""
        lines = self.program.output[self._seen :]
        self._seen += len(lines)
        return [said.strip() for line in lines if (said := line.partition("] ")[2])]

    def namespaces(self) -> set[str]:
        """Only its log of requests names the one that it has made."""
        return set(re.findall(r"/namespaces/(openshift-node-joiner-[a-z0-9]+)/", "\n".join(self.program.errors)))

    def complaint(self) -> str:
        """A failed build says why on stdout. All else says it on stderr, below the log."""
        reasons = [line.partition("Reason: ")[2] for line in self.program.output if "Reason: " in line]
        errors = [line.removeprefix("error: ") for line in self.program.errors if line.lower().startswith("error")]
        others = [line for line in self.program.errors if not re.match(r"I\d{4} ", line)]
        return next(filter(None, [*reasons[-1:], *errors[-1:], *others[-1:]]), "no reason given")


@contextmanager
def node_image_command(
    run: Run, kube: Kube, arguments: list[str], files: dict[str, str], near: Path | None = None
) -> Iterator[Joiner]:
    """It runs in an empty folder with `files` in it. However it ends, its namespace goes."""
    run.permit_write("oc adm node-image")
    with private_folder() as secrets, private_folder(near) as folder:
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        command = [
            find_program(run.options(OcOptions)["oc_binary"]) or "",
            "adm",
            "node-image",
            *arguments,
            "-v=6",
            *_registry_flags(run, kube, secrets),
        ]
        joiner = Joiner(Running(command, write_kubeconfig(kube, secrets), folder), folder)
        try:
            with joiner.program:
                yield joiner
        finally:
            _clean_up(run, kube, joiner)


def _registry_flags(run: Run, kube: Kube, folder: Path) -> list[str]:
    """oc itself pulls the release, unless the cluster names its installer's image."""
    options = run.options(OcOptions)
    given = given_document(options, "registry_config")
    flags = ["--insecure"] if options["registry_insecure"] else []
    if options["registry_ca_cert"]:
        flags.append(f"--certificate-authority={Path(options['registry_ca_cert']).resolve()}")
    if credentials := json.dumps(given).encode() if given else _own_credentials(kube):
        (folder / "registry.json").write_bytes(credentials)
        flags.append(f"--registry-config={folder / 'registry.json'}")
    return flags


def _own_credentials(kube: Kube) -> bytes | None:
    """If we may not read them, oc says whether it needs them."""
    with suppress(ApiError):
        return cluster_pull_secret(kube)
    return None


def _clean_up(run: Run, kube: Kube, joiner: Joiner) -> None:
    for name in joiner.namespaces():
        try:
            kube.converge(NAMESPACES, name, lambda live: live if dig(live, "metadata", "deletionTimestamp") else None)
        except ApiError as error:
            run.progress(f"Namespace {name} is left, and can read every Secret. Delete it. {error.cause}")

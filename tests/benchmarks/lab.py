"""The whole lab when nothing is left to change, beside the released collection."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator

import released
from sandbox.hypershift.releases import Release
from sandbox.world import World

from .measure import Shell, medians

HOSTS = os.environ.get("LAB_HOSTS") or "all"
# Given a tag, the released collection would wait for HyperShift to report that tag. HyperShift reports the digest.
RELEASE = f"private_cluster_release_image={Release('4.22.1').pinned}"
LAB = shlex.join(["ansible-playbook", "runbook.openshift.lab", "--limit", HOSTS, "--extra-vars", RELEASE])


def rerun(world: World, shell: Shell) -> Iterator[str]:
    world.start_clusters()
    # Today's code goes first: the released collection cannot give Kata its pull secret, and would wait for an hour.
    shells = (shell, shell.with_released_collection())
    for each in shells:
        each.run(LAB)
    now, before = medians(_processor_seconds, shells)
    yield (
        f"lab, no change: {now:.1f} s of CPU, and {before:.1f} s at {released.COMMIT}; "
        f"1/{before / now:.1f} of it (limit: 1/3)"
    )


def _processor_seconds(shell: Shell) -> float:
    seconds = shell.processor_seconds(LAB)
    if any(shell.changes().values()):
        raise SystemExit(f"The lab changed something when it was run again: {shell.changes()}")
    return seconds

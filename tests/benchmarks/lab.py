"""The whole lab when nothing is left to change, beside the released collection."""

from __future__ import annotations

import os
from collections.abc import Iterator

import released
from sandbox.world import World

from .measure import Shell

HOSTS = os.environ.get("LAB_HOSTS") or "all"
LAB = f"ansible-playbook runbook.openshift.lab --limit={HOSTS}"


def rerun(world: World, shell: Shell) -> Iterator[str]:
    world.start_clusters()
    # Today's code goes first: the released collection cannot give Kata its pull secret, and would wait for an hour.
    now = _processor_seconds(shell)
    before = _processor_seconds(shell.with_released_collection())
    yield (
        f"lab, no change: {now:.1f} s of CPU, and {before:.1f} s at {released.COMMIT}; "
        f"1/{before / now:.1f} of it (limit: 1/3)"
    )


def _processor_seconds(shell: Shell) -> float:
    shell.run(LAB)
    seconds = shell.processor_seconds(LAB)
    if any(shell.changes().values()):
        raise SystemExit(f"The lab changed something when it was run again: {shell.changes()}")
    return seconds

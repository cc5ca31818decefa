"""What each task costs when the whole lab is run again, and nothing is left to change."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from sandbox.world import World

from .measure import Shell

LAB = "ansible-playbook runbook.openshift.lab"


def rerun(world: World, shell: Shell) -> Iterator[str]:
    world.start_clusters()
    shell.run(LAB)
    seconds = shell.seconds(LAB)
    python, log = shell.folder / "python", shell.folder / "probe.log"
    probe = Path(__file__).with_name("probe.py")
    python.write_text(f'#!/bin/sh\nPROBE_LOG={log} exec {sys.executable} -P {probe} "$@"\n')
    python.chmod(0o755)
    if "changed: [" in shell.run(f"ANSIBLE_PYTHON_INTERPRETER={python} {LAB}"):
        raise SystemExit("The lab changed something when it was run again.")
    tasks = list(map(json.loads, log.read_text().splitlines()))
    yield f"lab, no change: {seconds:.0f} s for {len(tasks)} tasks"
    for task in tasks:
        yield "  {module:22} {seconds:4.1f} s of CPU, {megabytes:3.0f} MB, {requests:2} requests".format(**task)
        yield from (f"    imported and not called: {sdk}" for sdk in task["idle"])
        yield from (f"    asked twice: {request}" for request in task["twice"])

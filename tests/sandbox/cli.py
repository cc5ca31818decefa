"""`tests/sandbox/run`: start the world, run a command in it, and stop everything."""

from __future__ import annotations

import argparse
import os
import signal
import subprocess
import sys

from .binaries import ensure_binaries
from .world import World

GRACE_SECONDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/sandbox/run", description="Run a command against a local world.")
    parser.add_argument("--pace", type=float, default=1.0, help="multiplies the time that simulated operations take")
    parser.add_argument("--start-clusters", action="store_true", help="start them now, and not at the first request")
    parser.add_argument("--monitoring-storage", action="store_true", help="give the monitoring of rosa-hcp volumes")
    parser.add_argument("command", nargs="*", help="what to run, after --; a shell by default")
    options = parser.parse_args()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        ensure_binaries()
        with World(options.pace, with_new_host=True) as world:
            if options.start_clusters:
                print("Starting the sandbox's clusters", file=sys.stderr)
                world.start_clusters()
            if options.monitoring_storage:
                world.rosa.give_monitoring_storage()
            if not options.command:
                print("In the sandbox. Try: ansible-playbook runbook.openshift.lab. Leave with exit.", file=sys.stderr)
            status = _run(options.command or [os.environ.get("SHELL", "sh")], world.environment())
            for fault in world.defects:
                print(f"sandbox: {fault}", file=sys.stderr)
            sys.exit(status or bool(world.defects))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(command: list[str], environment: dict[str, str]) -> int:
    try:
        child = subprocess.Popen(command, env=environment)
    except OSError as error:
        print(f"sandbox: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127

    def pass_on(number: int, _frame: object) -> None:
        child.send_signal(number)
        signal.alarm(GRACE_SECONDS)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, pass_on)
    signal.signal(signal.SIGALRM, lambda *_: child.kill())
    status = child.wait()
    return status if status >= 0 else 128 - status

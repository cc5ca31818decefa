"""The time and memory of a whole command."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

import released
from sandbox import Json

ROUNDS = 3

Subject = TypeVar("Subject")


def medians(measure: Callable[[Subject], float], subjects: Sequence[Subject]) -> list[float]:
    """The median for each subject. They take turns, so that a change in the machine's speed meets them all."""
    rounds = [list(map(measure, subjects)) for _ in range(ROUNDS)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Shell:
    folder: Path
    environment: dict[str, str]

    def playbook(self, name: str, tasks: list[Json]) -> str:
        """The command that runs these tasks."""
        play = {"hosts": "localhost", "gather_facts": False, "tasks": tasks}
        (self.folder / f"{name}.json").write_text(json.dumps([play]))
        return f"ansible-playbook {name}.json"

    def with_released_collection(self) -> Shell:
        if not released.in_history():
            raise SystemExit(released.MISSING)
        return Shell(self.folder, self.environment | released.install(self.folder / "released"))

    def report(self) -> Json:
        """That of the last playbook."""
        return dict(json.loads((self.folder / "reports" / "report.json").read_bytes()))

    def changes(self) -> dict[str, list[str]]:
        """The names of what the last playbook changed on each host."""
        return {
            cluster["name"]: [change["name"] for step in cluster["steps"] for change in step["changes"]]
            for cluster in self.report()["clusters"]
        }

    def run(self, command: str, meanwhile: Callable[[subprocess.Popen[bytes]], object] = subprocess.Popen.wait) -> str:
        with tempfile.TemporaryFile("w+") as output:
            shell = ["bash", "-o", "pipefail", "-c", command]
            child = subprocess.Popen(
                shell, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            meanwhile(child)
            output.seek(0)
            if child.returncode:
                raise SystemExit(f"{command} failed:\n{output.read()[-3000:]}")
            return output.read()

    def compare(self, *commands: str) -> list[Cost]:
        """Median times, the commands taking turns. Memory has a run of its own, since sampling takes a core."""
        memory = list(map(self.megabytes, commands))
        return list(map(Cost, medians(self.seconds, commands), memory))

    def seconds(self, command: str) -> float:
        start = time.perf_counter()
        self.run(command)
        return time.perf_counter() - start

    def processor_seconds(self, command: str) -> float:
        """Of all its processes together. The sandbox's servers are still running, and so are not counted."""
        before = os.times()
        self.run(command)
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    def megabytes(self, command: str) -> float:
        """The peak of all its processes together. PSS counts once the pages that a fork shares."""
        samples = []

        def sample(child: subprocess.Popen[bytes]) -> None:
            root = psutil.Process(child.pid)
            while child.poll() is None:
                with suppress(psutil.Error):
                    samples.append(sum(each.memory_full_info().pss for each in [root, *root.children(recursive=True)]))
                time.sleep(0.01)

        self.run(command, sample)
        return float(max(samples)) / 1e6

"""Runs a workflow undisturbed, and then again under faults, and compares the world after each of its steps."""

import difflib
import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field

_RANDOM = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z")


def plain(state):
    """As lines, without what differs between any two runs."""
    return _RANDOM.sub("*", json.dumps(state, sort_keys=True, default=str, indent=1)).splitlines()


@dataclass
class Pass:
    """One run of a workflow, which calls it for each step. `sample` is how many points to die at; None is all."""

    environment: dict
    log: object
    baseline: "Pass | None" = None
    sample: int | None = 0
    flaky: int | None = None
    steps: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    commands: list = field(default_factory=list)
    unreached: list = field(default_factory=list)

    def __post_init__(self):
        every = [
            (index, (when, name, number))
            for index, (writes, _) in enumerate(self.baseline.steps if self.baseline else [])
            for name, times in sorted(writes.items())
            for number in range(times)
            for when in ("before", "after")
        ]
        self.points = every if self.sample is None else random.Random(8).sample(every, min(self.sample, len(every)))
        self._state, self._made, self._seen = dict, dict, {}

    def watch(self, state, made=dict):
        """`state` is what has to end the same. `made` has what is random, and so must never be made twice."""
        self._state, self._made = state, made

    def __call__(self, module, *arguments, **options):
        index, applied, result = len(self.steps), Counter(), None
        pending = {point for step, point in self.points if step == index}
        while result is None:
            self.log.write_text("")
            flaky = self.flaky and self.flaky + self.counts["runs"]
            settings = {"log": str(self.log), "points": list(pending), "applied": applied, "flaky": flaky}
            self.environment["SANDBOX_WIRE"] = json.dumps(settings)
            self.counts["runs"] += 1
            try:
                result = module(*arguments, **options)
            except InterruptedError:
                pass
            finally:
                del self.environment["SANDBOX_WIRE"]
                self._read(applied, pending)
            for key, value in self._made().items():
                assert self._seen.setdefault(key, value) == value, f"{key} was made anew"
        self.unreached += sorted(pending)
        self.steps.append((applied, plain(self._state())))
        if self.baseline:
            differences = "\n".join(difflib.unified_diff(self.baseline.steps[index][1], self.steps[-1][1], lineterm=""))
            assert not differences, f"after step {index + 1} {arguments}:\n{differences}"
        return result

    def _read(self, applied, pending):
        for kind, *what in map(json.loads, self.log.read_text().splitlines()):
            self.counts[kind] += 1
            if kind == "write":
                applied[what[0]] += 1
            elif kind == "killed":
                pending.remove(tuple(what))
                print("killed", *what)
            elif kind == "command":
                self.commands.append(" ".join(what))

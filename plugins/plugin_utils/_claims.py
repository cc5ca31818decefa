# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Comparing the new clusters of one run with each other. Each task sees only its own."""

from __future__ import annotations

import json
from dataclasses import asdict

from ..module_utils._core.claims import APART, clash
from ..module_utils._core.dicts import Json
from ..module_utils._core.files import write_atomically
from ..module_utils._core.input_values import words
from ._record import RunRecord
from ._step import Step, digest


def held_apart(step: Step, arguments: Json, result: Json) -> Json:
    """The result of a plan, failed if another host's plan has the same claim.

    A host writes its claims before it reads the others. So of two that plan at once, at least one sees the other.
    """
    own = result.pop("claims", None)
    skipped = arguments.get("skip_checks")
    if not own or APART.id in map(str.lower, words(skipped if isinstance(skipped, list) else [skipped])):
        return result
    folder = RunRecord.of_this_run().folder / "claims"
    folder.mkdir(exist_ok=True)
    write_atomically(folder / f"{digest(step.host, step.module)}.json", json.dumps({"host": step.host, "claims": own}))
    by_host: dict[str, list[Json]] = {}
    for stored in (json.loads(path.read_bytes()) for path in folder.glob("*.json")):
        by_host.setdefault(stored["host"], []).extend(stored["claims"])
    if not (check := clash(own, by_host)):
        return result
    refusal = {"failed": True, "changed": False, "failure": {"code": "preflight"}, "verdict": "fail", "changes": []}
    message = f"This task changed nothing. [{check.id}] {check.sentence()}"
    return result | refusal | {"msg": message, "checks": [*result["checks"], asdict(check)]}

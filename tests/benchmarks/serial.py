"""The peer: recorded writes through the same SDKs, each waited for before the next."""

from __future__ import annotations

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_ids import ROLE_ASSIGNMENT, ResourceId
from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_resources import Resources
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run

if __name__ == "__main__":
    azure = Resources(Run({}, print, writable=True))
    for call in json.loads(Path(sys.argv[1]).read_bytes()):
        target = ResourceId.of(call["path"])
        # The program lists a scope's assignments, and reads this one by name, before it writes.
        if target.kind == ROLE_ASSIGNMENT:
            azure.roles_at(target.scope)
            with suppress(ApiError):
                azure.api.fetch("read the role assignment", f"{call['path']}?api-version=2022-04-01")
            wanted = call["body"]["properties"]
            role = wanted["roleDefinitionId"].rpartition("/")[2]
            azure.assign(target.scope, target.name, wanted["principalId"], role)
            continue
        operation = azure.put(target, call["body"])
        while operation and not operation.finished():
            time.sleep(0.01)

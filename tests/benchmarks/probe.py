"""In place of `python`: runs one task's module, and appends what it imported, asked and used to $PROBE_LOG."""

from __future__ import annotations

import atexit
import json
import os
import re
import resource
import runpy
import sys
import traceback
from collections import Counter
from typing import Any

from urllib3.connectionpool import HTTPConnectionPool

_SDK = re.compile(r"azure\.mgmt\.\w+|azure\.identity|kubernetes|sushy|pyVmomi|oci")
requests: Counter[str] = Counter()
called: set[str] = set()
send = HTTPConnectionPool._make_request


def noted(pool: Any, connection: Any, method: str, url: str, **options: Any) -> Any:
    # By its hash, as the body of a sign-in has the secret.
    requests[f"{method} {pool.port}{url} {hash(str(options.get('body')))}"] += 1
    for frame, _ in traceback.walk_stack(None):
        name = frame.f_globals.get("__name__", "")
        # Our client sends through the connection pool that the package has set up.
        if sdk := _SDK.match("kubernetes" if name.endswith("_clients.kube") else name):
            called.add(sdk[0])
    return send(pool, connection, method, url, **options)


def record() -> None:
    imported = {sdk[0] for sdk in map(_SDK.fullmatch, sys.modules) if sdk} - {"azure.mgmt.core"}
    usage = resource.getrusage(resource.RUSAGE_SELF)
    task = {
        "module": module,
        "seconds": usage.ru_utime + usage.ru_stime,
        "megabytes": usage.ru_maxrss * 1024 / 1e6,
        "requests": requests.total(),
        "idle": sorted(imported - called),
        "twice": sorted(name.rpartition(" ")[0] for name, times in requests.items() if times > 1),
    }
    with open(os.environ["PROBE_LOG"], "a") as log:
        log.write(json.dumps(task) + "\n")


if __name__ == "__main__":
    HTTPConnectionPool._make_request = noted  # type: ignore[method-assign,assignment]
    del sys.argv[0]
    module = os.path.basename(sys.argv[0]).removeprefix("AnsiballZ_").removesuffix(".py")
    atexit.register(record)
    runpy.run_path(sys.argv[0], run_name="__main__")

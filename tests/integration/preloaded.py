"""Runs each module in a fork of one process that has imported the SDKs, which take two seconds.

A line on stdin names a module and gives its arguments, environment and folder. A line on stdout has what it printed.
"""

import gc
import io
import json
import os
import runpy
import sys
import tempfile
from importlib import import_module

LIBRARIES = (
    *("ansible.module_utils.basic", "kubernetes", "azure.identity", "azure.mgmt.compute", "azure.mgmt.dns"),
    *("azure.mgmt.redhatopenshifthcp", "azure.mgmt.network.operations", "azure.mgmt.privatedns", "azure.mgmt.msi"),
    *("azure.mgmt.authorization", "azure.mgmt.resource.resources", "ruamel.yaml"),
)

if __name__ == "__main__":
    for library in LIBRARIES:
        import_module(library)
    gc.freeze()
    while line := sys.stdin.readline():
        call, files = json.loads(line), [tempfile.TemporaryFile("w+") for _ in range(2)]  # noqa: SIM115
        if not (child := os.fork()):
            os.dup2(files[0].fileno(), 1)
            os.dup2(files[1].fileno(), 2)
            os.environ.clear()
            os.environ.update(call["environment"])
            os.chdir(call["folder"])
            sys.stdin = io.TextIOWrapper(io.BytesIO(call["arguments"].encode()))
            runpy.run_module(call["module"], run_name="__main__")
            sys.exit()
        os.waitpid(child, 0)
        print(json.dumps([file.seek(0) or file.read() for file in files]), flush=True)

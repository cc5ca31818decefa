"""A Python that starts at once: it runs its script in a fork of a server that has imported the SDKs.

    preloaded.py serve SOCKET                      the server, until its stdin closes
    preloaded.py SOCKET [SCRIPT | -m MODULE] ...   in place of `python`

The imports are half of a task's time. The fixture `module` uses this; a playbook never does.
"""

import json
import os
import socket
import sys

PACKAGE = "ansible_collections.runbook.openshift.plugins.module_utils"
LIBRARIES = (
    *("kubernetes", "azure.identity", "azure.mgmt.compute", "azure.mgmt.dns", "azure.mgmt.redhatopenshifthcp"),
    *("azure.mgmt.network.operations", "azure.mgmt.privatedns", "azure.mgmt.msi", "azure.mgmt.authorization"),
    *("azure.mgmt.resource.resources", "ruamel.yaml", "msgspec", "sushy"),
)


def call(address, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(f"\0{address}")
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(json.dumps([arguments, dict(os.environ), os.getcwd()]).encode() + b"\n")
        return int(server.recv(8) or 1)


def serve(address):
    import gc
    import select
    import signal
    from importlib import import_module
    from pathlib import Path

    for library in (*LIBRARIES, "ansible.module_utils.basic"):
        import_module(library)
    shared = Path(__file__).parents[1] / "plugins" / "module_utils"
    for path in shared.rglob("*.py"):
        import_module(".".join([PACKAGE, *path.relative_to(shared).with_suffix("").parts]))
    gc.freeze()
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"\0{address}")
    listener.listen(64)
    print("ready", flush=True)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        client = listener.accept()[0]
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return supervise(client)
        client.close()
    return None


def supervise(client):
    """Passes the script's status back, and ends the script if its caller goes first."""
    import select
    import signal

    streams = socket.recv_fds(client, 1, 3)[1]
    arguments, environment, folder = json.loads(client.makefile("rb").readline())
    ended, alive = os.pipe()
    if not (child := os.fork()):
        client.detach()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.environ.clear()
        os.environ.update(environment)
        os.chdir(folder)
        return run(arguments)
    for stream in (*streams, alive):
        os.close(stream)
    if client in select.select([client, ended], [], [])[0]:
        os.kill(child, signal.SIGINT)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    client.send(str(status if status >= 0 else 128 - status).encode(), socket.MSG_NOSIGNAL)
    os._exit(0)


def run(arguments):
    import runpy

    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    if "SANDBOX_WIRE" in os.environ:
        from faults import wire

        wire.install(json.loads(os.environ["SANDBOX_WIRE"]))
    if arguments[:1] == ["-m"]:
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__")
    else:
        sys.argv = arguments or ["/dev/stdin"]
        with open(sys.argv[0], "rb") as script:
            exec(compile(script.read(), sys.argv[0], "exec"), {"__name__": "__main__", "__file__": sys.argv[0]})


if __name__ == "__main__":
    sys.exit(serve(sys.argv[2]) if sys.argv[1] == "serve" else call(sys.argv[1], sys.argv[2:]))

"""A Python that starts and ends at once: each program runs in a fork of a server with the SDKs and module_utils.

Importing them and taking them apart again would be most of a module's time, and nearly half of a short playbook's.
Molecule, the package's tests and the tests of Ctrl-C start a new Python, and so would find an import that is missing.
"""

import atexit
import builtins
import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path

PACKAGE = "ansible_collections.runbook.openshift.plugins.module_utils"
FOR_PLAYBOOKS = (
    *("kubernetes", "azure.identity", "azure.mgmt.compute", "azure.mgmt.redhatopenshifthcp", "msal_extensions"),
    *("azure.core.pipeline.transport._requests_basic", "azure.core.rest._requests_basic"),
    *("ruamel.yaml", "msgspec", "jinja2.nativetypes", "jmespath"),
)
FOR_MODULES = (
    *FOR_PLAYBOOKS,
    *("azure.mgmt.network.operations", "azure.mgmt.privatedns", "azure.mgmt.dns", "azure.mgmt.resource.resources"),
    *("azure.mgmt.msi", "azure.mgmt.msi.v2024_11_30", "azure.mgmt.authorization.v2022_04_01"),
    *("sushy", "ansible.module_utils.basic"),
)


class Preloaded:
    """The server for "modules" or for "playbooks"."""

    def __init__(self, purpose):
        self._address = f"runbook-{uuid.uuid4()}"
        command = [sys.executable, "-P", "-W", "ignore", __file__, purpose, self._address]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._server.stdout.readline()

    def close(self):
        with self._server:
            self._server.stdin.close()

    def run(self, arguments, environment, folder, given="", *, one_stream=False):
        """As `subprocess.run` would run `python` with a script, or with -m and a module."""
        if environment.get("PYTHONPATH") != os.environ.get("PYTHONPATH"):
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT if one_stream else subprocess.PIPE}
            command = [sys.executable, *arguments]
            return subprocess.run(command, input=given, env=environment, cwd=folder, text=True, check=False, **streams)
        with _scratch() as stdin, _scratch() as stdout, _scratch() as stderr, socket.socket(socket.AF_UNIX) as server:
            stdin.write(given)
            stdin.seek(0)
            server.connect(f"\0{self._address}")
            socket.send_fds(
                server, [b"."], [each.fileno() for each in (stdin, stdout, stdout if one_stream else stderr)]
            )
            server.sendall(json.dumps([arguments, environment, folder], default=str).encode() + b"\n")
            status = int(server.recv(8))
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(arguments, status, stdout.read(), stderr.read())


def _scratch():
    return tempfile.TemporaryFile("w+", encoding="utf-8")


def serve(purpose, address):
    """Until our stdin closes."""
    gc.disable()
    preload(purpose)
    gc.freeze()
    gc.enable()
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
            supervise(client)
        client.close()
    os._exit(0)


def preload(purpose):
    for library in FOR_MODULES if purpose == "modules" else FOR_PLAYBOOKS:
        try:
            import_module(library)
        except ModuleNotFoundError:
            # Each release of an SDK has other parts.
            if library.count(".") < 3:
                raise
    shared = Path(import_module(PACKAGE).__path__[0])
    for path in shared.rglob("*.py"):
        import_module(".".join([PACKAGE, *path.relative_to(shared).with_suffix("").parts]))
    if purpose == "playbooks":
        compile_plugins(shared.parent)
        forget_ansible()
    # The first such question about a type visits each of the SDKs' thousands of models, and its answer is kept.
    for kind in (str, bytes, int, float, bool, list, tuple, set, type(None)):
        issubclass(kind, Mapping)
        issubclass(kind, MutableMapping)


def compile_plugins(folder):
    """Ansible's loader keeps no bytecode of a collection, and so compiles its plugins in every run."""
    real = builtins.compile
    files = [path for kind in ("action", "modules", "plugin_utils") for path in (folder / kind).rglob("*.py")]
    sources = {str(path): path.read_bytes() for path in files}
    compiled = {name: real(source, name, "exec", dont_inherit=True) for name, source in sources.items()}

    def remembering(source, filename, mode, flags=0, *more, **options):
        if not flags and sources.get(filename) == source:
            return compiled[filename]
        return real(source, filename, mode, flags, *more, **options)

    builtins.compile = remembering


def forget_ansible():
    """It reads its settings when it is imported. So each run imports it anew, and with it its loader of collections."""
    for name in list(sys.modules):
        if name.partition(".")[0] in ("ansible", "ansible_collections") and not name.startswith(PACKAGE):
            del sys.modules[name]


def supervise(client):
    """Passes the program's status back, and interrupts the program if its caller goes first."""
    streams = socket.recv_fds(client, 1, 3)[1]
    arguments, environment, folder = json.loads(client.makefile("rb").readline())
    if not (child := os.fork()):
        client.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.environ.clear()
        os.environ.update(environment)
        os.chdir(folder)
        tempfile.tempdir = None
        leave(run(arguments))

    def interrupt_without_caller():
        client.recv(1)
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGINT)

    threading.Thread(target=interrupt_without_caller, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        client.send(str(status).encode())
    finally:
        os._exit(0)


def run(arguments):
    """The program's exit status."""
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    try:
        if arguments[0] == "-m":
            if "SANDBOX_WIRE" in os.environ:
                wire = runpy.run_path(str(Path(__file__).parent / "faults" / "wire.py"))
                wire["install"](json.loads(os.environ["SANDBOX_WIRE"]))
            sys.argv = arguments[1:]
            runpy.run_module(arguments[1], run_name="__main__")
        else:
            sys.argv = arguments
            runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as end:
        if not isinstance(end.code, str):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


def leave(status):
    """As Python does, but without freeing every object, for which a fork has to copy every page."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    serve(*sys.argv[1:])

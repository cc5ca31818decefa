"""The server that outlives the task which starts it."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import urllib3

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes import image_server
from sandbox.kubernetes.api import eventually


@pytest.fixture
def servers(tmp_path):
    (tmp_path / "a.iso").write_bytes(b"an image")
    made = image_server.Servers(tmp_path / "a.iso")
    yield made
    made.stop()
    eventually(lambda: not list(tmp_path.glob(".a.iso.*")), "the servers to end")


def test_a_server_that_is_used_again_lasts_as_long_as_is_asked_then(servers):
    servers.start("long", "127.0.0.1", 0, 4)
    url = servers.start("long", "127.0.0.1", 0, 600)
    assert servers.start("long", "127.0.0.1", 0, 1) == url
    # This one's end shows that the first time limit has passed.
    servers.start("short", "127.0.0.1", 0, 5)
    eventually(lambda: "short" not in str(servers.running()), "the other server to end", pause=0.3)
    assert servers.running() == [url]


def test_it_starts_from_a_zip_and_outlives_it_without_the_starters_files(servers, tmp_path):
    utils = Path(image_server.__file__).parents[1]
    with zipfile.ZipFile(tmp_path / "payload.zip", "w") as payload:
        for folder in ("", "_core/", "_add_nodes/"):
            payload.writestr(f"utils/{folder}__init__.py", "")
        for name in (
            "_core/errors.py",
            "_core/files.py",
            "_core/requirements.py",
            "_add_nodes/image_server.py",
            "_add_nodes/image_server_program.py",
        ):
            payload.write(utils / name, f"utils/{name}")
    script = (
        "import os, pathlib, signal, sys; sys.path.insert(0, 'payload.zip');"
        "from utils._add_nodes.image_server import Servers;"
        "Servers(pathlib.Path('a.iso').resolve()).start('token', '127.0.0.1', 0, 600); os.killpg(0, signal.SIGKILL)"
    )
    ours, theirs = os.pipe()
    options = {"cwd": tmp_path, "pass_fds": [theirs], "start_new_session": True, "capture_output": True}
    assert subprocess.run([sys.executable, "-c", script], **options, timeout=60, check=False).stderr == b""
    os.close(theirs)
    (tmp_path / "payload.zip").unlink()
    os.set_blocking(ours, False)
    with open(ours, "rb") as pipe:
        assert pipe.read() == b""
    [url] = servers.running()
    assert urllib3.request("GET", url).data == b"an image"

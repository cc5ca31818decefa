"""OpenStack's sushy-tools as the servers' BMC. It tells us of each restart, and so a server boots."""

from __future__ import annotations

import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import bcrypt
import urllib3
from flask import Response, request

from .. import Json
from ..context import Context
from ..gate import Gate
from ..kubernetes.api import eventually
from ..processes import free_ports
from ..web import Service, reply
from .servers import Server


class Bmc:
    """It starts at its first use. `boot` is called with a server and the address of the image in its drive."""

    def __init__(self, context: Context, servers: list[Server], boot: Callable[[Server, str], None]) -> None:
        self._context, self._servers, self._boot = context, servers, boot
        self.password = secrets.token_hex(8)
        self._notices = Service(context, "bmc")
        self._notices.app.put("/notice")(self._notice)
        self._restarting: set[str] = set()
        self._starting, self._port = threading.Lock(), 0
        self._process: subprocess.Popen[bytes] | None = None
        self._gate = Gate(self._start)
        self.url = f"https://127.0.0.1:{self._gate.port}"
        context.services.append(self)

    def address(self, server: Server) -> str:
        return f"{self.url}/redfish/v1/Systems/{server.uuid}"

    def drive(self, server: Server) -> Json:
        headers = urllib3.make_headers(basic_auth=f"admin:{self.password}")
        with urllib3.PoolManager(ca_certs=str(self._context.authority.certificate)) as pool:
            return dict(pool.request("GET", f"{self.address(server)}/VirtualMedia/Cd", headers=headers).json())

    def reset(self) -> None:
        with self._starting:
            if self._process:
                self._process.kill()
            self._process = None

    def stop(self) -> None:
        self._gate.stop()

    def _start(self) -> int:
        with self._starting:
            if not self._process:
                folder = Path(tempfile.mkdtemp(dir=self._context.folder))
                (folder / "users").write_bytes(b"admin:" + bcrypt.hashpw(self.password.encode(), bcrypt.gensalt(4)))
                systems = [
                    {
                        "uuid": each.uuid,
                        "name": each.mac,
                        "power_state": "Off",
                        "external_notifier": True,
                        "nics": [{"mac": each.mac}],
                    }
                    for each in self._servers
                ]
                settings = {
                    "FAKE_DRIVER": True,
                    "FAKE_SYSTEMS": systems,
                    **self._storage(),
                    "STATE_DIR": str(folder),
                    "AUTH_FILE": str(folder / "users"),
                }
                lines = [f"SUSHY_EMULATOR_{name} = {value!r}" for name, value in settings.items()]
                lines += [f"EXTERNAL_NOTIFICATION_URL = '{self._notices.url}/notice'"]
                (folder / "config").write_text("\n".join([*lines, f"import tempfile; tempfile.tempdir = '{folder}'"]))
                self._port, (certificate, key) = free_ports(1)[0], self._context.serving
                flags = {
                    "config": folder / "config",
                    "interface": "127.0.0.1",
                    "port": self._port,
                    "ssl-certificate": certificate,
                    "ssl-key": key,
                }
                self._process = self._context.processes.start(
                    Path(sys.executable).with_name("sushy-emulator"), flags, folder / "log"
                )
                eventually(self._listening, "sushy-tools")
            return self._port

    def _storage(self) -> Json:
        controllers = {
            each.uuid: [{"Id": "1", "Name": "Controller", "Drives": [disk.name for disk in each.disks]}]
            for each in self._servers
        }
        drives = {
            (each.uuid, "1"): [
                {"Id": disk.name, "Name": disk.name, "CapacityBytes": disk.size, "Protocol": "SAS"}
                for disk in each.disks
            ]
            for each in self._servers
        }
        return {"STORAGE": controllers, "DRIVES": drives, "VOLUMES": {key: [] for key in drives}}

    def _listening(self) -> bool:
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", self._port))

    def _notice(self) -> Response:
        system = request.get_json()
        if system.get("pending_power"):
            self._restarting.add(system["uuid"])
        elif system["uuid"] in self._restarting:
            self._restarting.remove(system["uuid"])
            server = next(each for each in self._servers if each.uuid == system["uuid"])
            if system["power_state"] == "Off":
                server.power_off()
            elif system.get("boot_device") == "Cd":
                threading.Thread(
                    target=self._context.attempt,
                    args=(lambda: self._boot(server, self.drive(server)["Image"]),),
                    daemon=True,
                ).start()
            else:
                server.start_from_disk()
        return reply({})

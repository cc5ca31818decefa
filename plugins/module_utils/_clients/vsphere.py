# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A VM in vSphere."""

from __future__ import annotations

import atexit
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any, ClassVar
from urllib.parse import quote, urlsplit

from .._core.dicts import Json
from .._core.errors import ApiError, RunbookError, needs, root_cause
from .._core.run import Run
from .._core.text import listing
from .._core.trace import traced
from .boot_driver import Facts, Media, disk_title, server_url, trust
from .boot_waits import MachineWaits, progress
from .retries import trace_session

FOLDER = "runbook-openshift"
# Without the first the installer stalls on a validation. The others keep an eject from asking a question.
_SETTINGS = {"disk.EnableUUID": "TRUE", "cdrom.showIsoLockWarning": "FALSE", "msg.autoanswer": "TRUE"}
_TASK_SECONDS = 300


class VSphere:
    fetches: ClassVar[bool] = False

    def __init__(self, run: Run, settings: Json, hostname: str) -> None:
        with needs("pyvmomi"):
            from pyVmomi import vim, vmodl

        self._vim, self._vmodl, self._run, self._settings = vim, vmodl, run, settings
        self._url, self._name = server_url(settings, "vsphere"), str(settings.get("vm", hostname)).strip()
        self._waits = MachineWaits(run, hostname)

    def inspect(self) -> Facts:
        with self._translating("read the VM"):
            config, powered = self._vm.config, self._powered()
            cards = self._devices(self._vim.vm.device.VirtualEthernetCard)
            media = [drive.backing.fileName for drive in self._drives() if getattr(drive.backing, "fileName", None)]
            return Facts(
                f"VM {self._path(self._vm)}", [card.macAddress for card in cards], [config.uuid], powered, media
            )

    def identify(self) -> Facts:
        return self.inspect()

    def stop(self, *, force: bool) -> None:
        self._run.permit_write(f"a power-off to VM {self._name}")
        with self._translating("stop the VM"):
            if force:
                self._finish(self._vm.PowerOffVM_Task())
            else:
                self._vm.ShutdownGuest()

    def disks(self) -> list[str]:
        with self._translating("read the disks of VM"):
            disks = self._devices(self._vim.vm.device.VirtualDisk)
            return [disk_title(disk.deviceInfo.label, disk.capacityInKB * 1024) for disk in disks]

    def upload(self, media: Media) -> str:
        self._run.permit_write(f"an image for VM {self._name}")
        with self._translating("upload the image for"):
            return self._upload(media)

    def attach(self, shown: str) -> None:
        """A VM has no one-time boot. With its disk first, an empty disk falls through to the image, and only once."""
        self._run.permit_write(f"an image to VM {self._name}")
        vim = self._vim
        with self._translating("attach the image"):
            if self._powered():
                self._finish(self._vm.PowerOffVM_Task())
            options = vim.vm.BootOptions
            disks = [
                options.BootableDiskDevice(deviceKey=disk.key) for disk in self._devices(vim.vm.device.VirtualDisk)
            ]
            self._finish(
                self._vm.ReconfigVM_Task(
                    vim.vm.ConfigSpec(
                        deviceChange=[
                            self._drive_change(
                                vim.vm.device.VirtualCdrom.IsoBackingInfo(fileName=shown), connected=True
                            )
                        ],
                        extraConfig=[vim.option.OptionValue(key=key, value=value) for key, value in _SETTINGS.items()],
                        bootOptions=options(bootOrder=[*disks, options.BootableCdromDevice()]),
                    )
                )
            )

    def start(self) -> None:
        self._run.permit_write(f"a start to VM {self._name}")
        with self._translating("start the VM"):
            self._finish(self._vm.PowerOnVM_Task())

    def detach(self, shown: str) -> None:
        self._run.permit_write(f"an eject to VM {self._name}")
        vim = self._vim
        with self._translating("eject the image"):
            empty = vim.vm.device.VirtualCdrom.RemotePassthroughBackingInfo(deviceName="", exclusive=False)
            for drive in (each for each in self._drives() if getattr(each.backing, "fileName", None) == shown):
                change = self._drive_change(empty, connected=False, drive=drive)
                self._finish(self._vm.ReconfigVM_Task(vim.vm.ConfigSpec(deviceChange=[change])))
            self._session.RetrieveContent().fileManager.DeleteDatastoreFile_Task(shown, self._datacenter())

        def pending() -> str | None:
            with self._translating("delete the image of"):
                return None if self._send("HEAD", shown) == 404 else f"{shown} is still there"

        self._waits.until(pending, "Delete it, since it holds the pull secret.", _TASK_SECONDS)

    @cached_property
    def _session(self) -> Any:
        with needs("pyvmomi"):
            from pyVim.connect import Disconnect, SmartConnect
            from requests.utils import get_environ_proxies, select_proxy

        trusted, address = trust(self._settings), urlsplit(self._url)
        context = ssl.create_default_context(cafile=trusted if isinstance(trusted, str) else None)
        if not trusted:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        options = {"user": self._settings["username"], "pwd": self._settings["password"]}
        if proxy := select_proxy(self._url, get_environ_proxies(self._url)):
            through = urlsplit(proxy if "://" in proxy else f"//{proxy}")
            options |= {"httpProxyHost": through.hostname, "httpProxyPort": through.port or 80}
        options |= {"host": address.hostname, "port": address.port or 443, "sslContext": context}
        session = self._call_traced("Login", partial(SmartConnect, httpConnectionTimeout=60, **options))
        invoke = session._stub.InvokeMethod

        def invoke_traced(target: Any, method: Any, *arguments: Any) -> Any:
            return self._call_traced(method.wsdlName, partial(invoke, target, method, *arguments))

        session._stub.InvokeMethod = invoke_traced
        atexit.register(Disconnect, session)
        return session

    def _call_traced(self, name: str, call: Callable[[], Any]) -> Any:
        """Every SOAP request goes to one address, so the trace has the method's name after it."""
        with traced("POST", f"{self._url}/sdk/{name}") as exchange:
            try:
                answer = call()
            except self._vmodl.MethodFault:
                exchange.answered(500, {})
                raise
            exchange.answered(200, {})
            return answer

    @cached_property
    def _vm(self) -> Any:
        """Names repeat across folders, so the name may be the end of a path."""
        content, query = self._session.RetrieveContent(), self._vmodl.query.PropertyCollector
        view = content.viewManager.CreateContainerView(content.rootFolder, [self._vim.VirtualMachine], True)
        inside = query.TraversalSpec(type=self._vim.view.ContainerView, path="view")
        wanted = query.FilterSpec(
            objectSet=[query.ObjectSpec(obj=view, skip=True, selectSet=[inside])],
            propSet=[query.PropertySpec(type=self._vim.VirtualMachine, pathSet=["name"])],
        )
        named = [
            each.obj
            for each in content.propertyCollector.RetrieveContents([wanted])
            if each.propSet[0].val.lower() == self._name.rpartition("/")[2].lower()
        ]
        found = [vm for vm in named if self._path(vm).lower().endswith(f"/{self._name.lower().lstrip('/')}")]
        if len(found) > 1:
            remedy = f"Give vsphere.vm as one of: {listing(sorted(map(self._path, found)))}."
            raise RunbookError(f"Several VMs are named {self._name}", remedy, code="ambiguous")
        if not found:
            raise RunbookError(
                f"There is no VM {self._name} at {self._url}", "Create it, or give vsphere.vm.", code="not_found"
            )
        return found[0]

    @cached_property
    def _root(self) -> Any:
        return self._session.RetrieveContent().rootFolder

    def _path(self, place: Any) -> str:
        """As govc writes it."""
        return "" if place == self._root else f"{self._path(place.parent or place.parentVApp)}/{place.name}"

    def _powered(self) -> bool:
        return bool(self._vm.runtime.powerState != "poweredOff")

    def _devices(self, kind: type) -> list[Any]:
        return [device for device in self._vm.config.hardware.device if isinstance(device, kind)]

    def _drives(self) -> list[Any]:
        return self._devices(self._vim.vm.device.VirtualCdrom)

    def _drive_change(self, backing: Any, *, connected: bool, drive: Any = None) -> Any:
        device = self._vim.vm.device
        drive, operation = drive or next(iter(self._drives()), None), "edit"
        if not drive:
            free = [each for each in self._devices(device.VirtualIDEController) if len(each.device) < 2]
            if not free:
                raise RunbookError(
                    f"VM {self._name} has no CD drive, and no room for one", "Add one.", code="unsupported"
                )
            drive, operation = device.VirtualCdrom(key=-1, controllerKey=free[0].key), "add"
        drive.backing = backing
        drive.connectable = device.VirtualDevice.ConnectInfo(
            startConnected=connected, connected=False, allowGuestControl=True
        )
        return device.VirtualDeviceSpec(operation=operation, device=drive)

    def _upload(self, media: Media) -> str:
        store = self._settings.get("datastore") or self._vm.config.files.vmPathName.partition("]")[0].lstrip("[")
        with suppress(self._vim.fault.FileAlreadyExists):
            self._session.RetrieveContent().fileManager.MakeDirectory(f"[{store}] {FOLDER}", self._datacenter(), True)
        shown = f"[{store}] {FOLDER}/{media.label}"
        with open(media.path or "", "rb") as image:
            if (status := self._send("PUT", shown, image)) >= 300:
                remedy = "Check its room, and our rights on it."
                raise ApiError(f"Datastore {store} answered {status} to the upload", remedy, code="datastore_refused")
        return shown

    def _send(self, method: str, shown: str, body: Any = None) -> int:
        with needs("requests"):
            import requests

        store, _, path = shown[1:].partition("] ")
        query = {"dcPath": self._path(self._datacenter()).lstrip("/"), "dsName": store}
        headers = {"Cookie": self._session._stub.cookie, "Content-Type": "application/octet-stream"}
        reply = trace_session(requests.Session()).request(
            method,
            f"{self._url}/folder/{quote(path)}",
            params=query,
            data=body,
            headers=headers,
            verify=trust(self._settings),
            timeout=(15, 600),
        )
        return int(reply.status_code)

    def _datacenter(self) -> Any:
        place = self._vm
        while not isinstance(place, self._vim.Datacenter):
            place = place.parent or place.parentVApp
        return place

    def _finish(self, task: Any) -> None:
        def pending() -> str | None:
            with self._translating("follow a task of"):
                info = task.info
                if info.state in ("success", "error"):
                    return None
                question = self._vm.runtime.question
                state = progress(info.state, info.progress, f"it asks '{question.text}'" if question else "")
                return f"vCenter's task {info.descriptionId} is {state}"

        self._waits.until(pending, "See that task in vCenter, and answer any question there.", _TASK_SECONDS)
        if error := task.info.error:
            raise error

    @contextmanager
    def _translating(self, doing: str) -> Iterator[None]:
        try:
            yield
        except self._vim.fault.InvalidLogin:
            raise ApiError(
                f"{self._url} refused the sign-in",
                "Check vsphere.username and vsphere.password.",
                code="sign_in_failed",
            ) from None
        except self._vmodl.MethodFault as fault:
            raise ApiError(
                f"Could not {doing} {self._name}: {fault.msg or type(fault).__name__}",
                "See its tasks in vCenter.",
                code="vsphere_refused",
            ) from None
        except OSError as error:
            remedy = "Check vsphere.address, the route, and for a private CA vsphere.ca_cert."
            raise ApiError(f"No answer from {self._url} ({root_cause(error)})", remedy, code="unreachable") from None

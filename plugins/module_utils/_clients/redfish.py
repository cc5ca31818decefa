# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A server behind a Redfish BMC. sushy knows most vendors' quirks, and the rest are here."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import urlsplit

from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError, needs, root_cause
from .._core.run import Run
from .._core.text import listing
from .boot_driver import Facts, Media, server_url, trust
from .boot_waits import MachineWaits
from .redfish_answers import is_busy, remedy_for, said, unfinished
from .redfish_disks import disks_of
from .retries import CONNECT_SECONDS, repeat

_POWER_SECONDS, _DRIVE_SECONDS, _TASK_SECONDS = 120, 120, 600
_REACH = "Check that the BMC can reach the image's address."
_DELL_IMPORT = ".ImportSystemConfiguration"
_DELL_ONCE = (
    '<SystemConfiguration><Component FQDD="iDRAC.Embedded.1">'
    '<Attribute Name="ServerBoot.1#BootOnce">Enabled</Attribute>'
    '<Attribute Name="ServerBoot.1#FirstBootDevice">VCD-DVD</Attribute></Component></SystemConfiguration>'
)
# An iDRAC answers 500 for some seconds after an eject.
_PAUSES = (1, 2, 3, 3)


class Redfish:
    fetches: ClassVar[bool] = True

    def __init__(self, run: Run, settings: Json, hostname: str) -> None:
        with needs("sushy"):
            import sushy.connector

        self._sushy, self._run, self._settings = sushy, run, settings
        self._url, self._waits = server_url(settings, "redfish"), MachineWaits(run, hostname)
        logging.getLogger("sushy").addHandler(logging.NullHandler())

    def inspect(self) -> Facts:
        facts = self.identify()
        with self._translating("read the server"):
            # A slot can go on naming an image that it no longer holds.
            media = [slot.image or "" for slot in self._slots() if slot.inserted]
            return replace(facts, media=media, armed=_armed(self._system.json))

    def identify(self) -> Facts:
        with self._translating("read the server"):
            system = self._system
            system.refresh()
            macs = []
            with suppress(self._sushy.exceptions.MissingAttributeError):
                macs = [
                    each.json.get(key)
                    for each in system.ethernet_interfaces.get_members()
                    for key in ("MACAddress", "PermanentMACAddress")
                ]
            return Facts(
                title=f"the server at {self._url}",
                macs=list(filter(None, macs)),
                uuids=[str(system.uuid or "")],
                powered=system.json.get("PowerState") != "Off",
                media=[],
            )

    def disks(self) -> list[str]:
        def read(path: str) -> Json:
            with self._translating("read the disks"):
                return dict(self._system._conn.get(urlsplit(path).path).json())

        return disks_of(self._system.json, read)

    def upload(self, media: Media) -> str:
        return media.url or ""

    def attach(self, shown: str) -> None:
        self._run.permit_write(f"virtual media to {self._url}")
        self._persist("insert the image", lambda: self._insert(shown))
        self._persist("set a one-time boot", self._arm)
        self._persist("stop the server", self._stop_unless_armed)

    def start(self) -> None:
        """A restart is repeated only if it was surely not made: a second would end the install that the first began."""
        self._run.permit_write(f"a restart to {self._url}")
        kinds = self._sushy.ResetType
        with self._translating("start the server"):
            restarts = self._power() != "Off" and kinds.FORCE_RESTART in self._system.get_allowed_reset_system_values()
        if restarts:
            self._persist(
                "start the server",
                lambda: self._reset(kinds.FORCE_RESTART),
                lambda error: error.status in (429, 503) or self.inspect().armed,
            )
        else:
            self._persist("stop the server", self._power_off)
            self._persist("start the server", self._power_on)
        self._until(
            lambda: "the server is still off" if self._power() == "Off" else None, "See the BMC's log.", _POWER_SECONDS
        )

    def stop(self, *, force: bool) -> None:
        self._run.permit_write(f"a power-off to {self._url}")
        kind = self._sushy.ResetType.FORCE_OFF if force else self._sushy.ResetType.GRACEFUL_SHUTDOWN

        def stop_if_on() -> None:
            if self._power() != "Off":
                self._reset(kind)

        self._persist("stop the server", stop_if_on)

    def detach(self, shown: str) -> None:
        self._run.permit_write(f"an eject to {self._url}")
        self._persist("eject the image", lambda: self._remove(shown))

    def _persist(
        self, doing: str, work: Callable[[], object], may_repeat: Callable[[ApiError], bool] = lambda _: True
    ) -> None:
        """An action is not sent again as it is. `work` looks first at what is still to do."""

        def busy() -> str | None:
            try:
                self._retry(doing, work, may_repeat)
            except ApiError as error:
                if error.code == "bmc_busy":
                    return f"the BMC is busy ({error.cause})"
                # The wait would take it for a passing outage, and send the action again.
                failures.append(error)
            return None

        failures: list[ApiError] = []
        self._waits.until(busy, "Let the BMC's jobs end, or delete them.", _TASK_SECONDS)
        if failures:
            raise failures[0]

    def _retry(self, doing: str, work: Callable[[], object], may_repeat: Callable[[ApiError], bool]) -> None:
        for pause in (*_PAUSES, None):
            try:
                with self._translating(doing):
                    work()
            except ApiError as error:
                if pause is None or error.code == "bmc_busy" or not (error.transient and may_repeat(error)):
                    raise
                time.sleep(pause)
            else:
                return

    def _until(self, pending: Callable[[], str | None], remedy: str, seconds: float) -> None:
        def look() -> str | None:
            with self._translating("read the state"):
                return pending()

        self._waits.until(look, remedy, seconds)

    def _act(self, doing: str, action: Callable[..., None], *arguments: str) -> None:
        """sushy keeps quiet about a refused eject, and trips over a refused insert that gives no reason."""
        with suppress(TypeError):
            action(*arguments)
        self._sushy.exceptions.raise_for_response(self._answer.request.method, self._answer.url, self._answer)
        self._follow(doing)

    def _follow(self, doing: str, *, required: bool = False) -> None:
        """Wait for the task that the last answer began, if it began one.

        Where the effect shows in another way, a task that cannot be read is passed over.
        """
        path = urlsplit(self._answer.headers.get("Location", "")).path
        if self._answer.status_code != 202 or not path:
            return
        if self._dell:
            # Its monitor does not keep the outcome.
            path = path.replace("/TaskMonitors/", "/Tasks/")
        title = f"BMC's task {path.rstrip('/').removesuffix('/Monitor').rpartition('/')[2]} to {doing}"

        def pending() -> str | None:
            try:
                answer = self._system._conn.get(path)
            except self._sushy.exceptions.ResourceNotFoundError:
                return f"the {title} is not listed" if required else None
            except self._sushy.exceptions.AccessError:
                if required:
                    raise
                return None
            task = answer.json() if answer.content else {}
            return unfinished(task, title) if answer.status_code == 202 or "TaskState" in task else None

        self._until(pending, "See that task in the BMC.", _TASK_SECONDS)

    def _heard(self, answer: Any) -> None:
        self._answer = answer

    @cached_property
    def _root(self) -> Any:
        """Basic sign-in leaves no session behind. Of those a BMC has few."""
        sign_in = self._sushy.auth.BasicAuth(self._settings["username"], self._settings["password"])
        verify = trust(self._settings)
        connector = self._sushy.connector.Connector(
            self._url,
            verify=verify,
            server_side_retries=1,
            connect_timeout=CONNECT_SECONDS,
            response_callback=self._heard,
        )
        repeat(connector._session, methods=("GET", "PATCH"))
        return self._sushy.Sushy(self._url, auth=sign_in, verify=verify, connector=connector)

    @cached_property
    def _system(self) -> Any:
        paths = self._root.get_system_collection().members_identities
        named = self._settings.get("system") or self._settings["address"].partition("/Systems/")[2]
        found = [
            path for path in paths if named.strip("/ ").rpartition("/")[2] in ("", path.rstrip("/").rpartition("/")[2])
        ]
        if len(found) != 1:
            raise RunbookError(
                f"The BMC at {self._url} has {'several systems' if found else f'no system {named}'}",
                f"Give redfish.system: {listing(path.rstrip('/').rpartition('/')[2] for path in paths)}.",
                code="ambiguous",
            )
        return self._root.get_system(found[0])

    @property
    def _dell(self) -> bool:
        return "dell" in (self._system.manufacturer or "").lower()

    def _slots(self) -> list[Any]:
        """Those for a CD first, then those for a DVD. An iDRAC10 boots only from its first."""
        owners = [self._system] if "VirtualMedia" in self._system.json else self._system.managers
        slots = []
        for owner in (owner for owner in owners if "VirtualMedia" in owner.json):
            slots += [owner.virtual_media.get_member(path) for path in owner.virtual_media.members_identities]
        if not (usable := [slot for slot in slots if {"CD", "DVD"} & set(slot.json.get("MediaTypes") or [])]):
            raise RunbookError(
                f"The BMC at {self._url} lists no virtual CD or DVD drive",
                "Turn on virtual media in its settings, which on some BMCs takes a licence. Or boot this host by hand.",
                code="unsupported",
            )
        return sorted(usable, key=lambda slot: ("CD" not in slot.json["MediaTypes"], slot.path))

    def _eject(self, slot: Any) -> None:
        def pending() -> str | None:
            slot.refresh()
            return f"the BMC's drive {slot.identity} is not empty yet" if slot.inserted else None

        self._act("eject the image", slot.eject_media)
        self._until(pending, "Eject it in the BMC, where a console may be holding it.", _DRIVE_SECONDS)

    def _remove(self, url: str) -> None:
        errors = self._sushy.exceptions
        for slot in (slot for slot in self._slots() if slot.image == url):
            if slot.inserted:
                self._eject(slot)
            else:
                # It may be about to mount the image, or may only be naming it still.
                with suppress(errors.MissingActionError, errors.HTTPError):
                    self._act("eject the image", slot.eject_media)

    def _insert(self, url: str) -> None:
        """Only a refusal is a reason to try the next slot. One that has accepted the image may be slow to show it."""
        errors, refusals = self._sushy.exceptions, []
        slots = self._slots()
        if any(slot.inserted and slot.image == url for slot in slots):
            return
        # The server boots from whichever drive it finds first.
        for slot in (slot for slot in slots if slot.inserted):
            self._eject(slot)
        for slot in slots:
            refusal = ""
            try:
                self._act("insert the image", slot.insert_media, url)
            except (errors.MissingActionError, errors.HTTPError) as error:
                if getattr(error, "status_code", 400) not in (400, 405) or is_busy(error):
                    raise
                refusal = said(error)
                # A slot that names the image may be at work on a request whose answer was lost.
                slot.refresh()
                if slot.image != url:
                    refusals.append(refusal)
                    continue
            self._await_mount(slot, refusal)
            return
        reason = "; ".join(dict.fromkeys(refusals))
        raise RunbookError(
            f"The BMC at {self._url} did not take the image ({reason})",
            remedy_for(reason, _REACH),
            code="media_refused",
        )

    def _await_mount(self, slot: Any, refusal: str) -> None:
        def pending() -> str | None:
            slot.refresh()
            state = f"the image does not show as inserted in the BMC's drive {slot.identity}"
            return None if slot.inserted else state + (f" ({refusal})" if refusal else "")

        self._until(pending, remedy_for(refusal, _REACH), _DRIVE_SECONDS)

    def _arm(self) -> None:
        sushy, system = self._sushy, self._system
        if self._arm_dell():
            return
        once, mode = sushy.BootSourceOverrideEnabled.ONCE, system.boot.mode
        # Some insist on all three fields, and some refuse one that does not change.
        tries = [{"enabled": once}, *([{"enabled": once, "mode": mode}] if mode else [])]
        tries += [{}] if system.boot.enabled == once else []
        for fields in [*tries, None]:
            system.refresh()
            try:
                system.set_system_boot_options(sushy.BootSource.CD, **(tries[0] if fields is None else fields))
            except sushy.exceptions.BadRequestError as error:
                if fields is None or is_busy(error):
                    raise
                if "UnableToModifyDuringSystemPOST" in f"{error.body} {error}":
                    self._power_off()
            else:
                self._follow("set a one-time boot")
                return

    def _arm_dell(self) -> bool:
        """Except with firmware 6 and 7, an iDRAC takes `Cd` for the physical drive.

        sushy's own way restarts the server when the job queue is busy, and does not read how the job ended.
        """
        for manager in self._system.managers if self._dell else []:
            if str(manager.firmware_version).partition(".")[0] in ("6", "7"):
                return False
            actions = dig(manager.json, "Actions", "Oem") or {}
            for target in (each["target"] for name, each in actions.items() if name.endswith(_DELL_IMPORT)):
                manager._conn.post(target, data={"ShareParameters": {"Target": ["ALL"]}, "ImportBuffer": _DELL_ONCE})
                self._follow("set a one-time boot", required=True)
                return True
        return False

    def _stop_unless_armed(self) -> None:
        """An iDRAC's own setting does not show in the system, nor does one that is pending.

        Then only the power can tell whether the server has been started.
        """
        self._system.refresh()
        if not _armed(self._system.json):
            self._power_off()

    def _reset(self, kind: Any) -> None:
        self._system.reset_system(kind)
        self._follow("change the power")

    def _power(self) -> str:
        self._system.refresh()
        return str(self._system.json.get("PowerState"))

    def _power_on(self) -> None:
        if self._power() == "Off":
            self._reset(self._sushy.ResetType.ON)

    def _power_off(self) -> None:
        def pending() -> str | None:
            power = self._power()
            return None if power == "Off" else f"the server's power is still {power}"

        if pending():
            self._reset(self._sushy.ResetType.FORCE_OFF)
            self._until(pending, "See the BMC's log.", _POWER_SECONDS)

    @contextmanager
    def _translating(self, doing: str) -> Iterator[None]:
        errors = self._sushy.exceptions
        try:
            yield
        except errors.ConnectionError as error:
            cause = root_cause(error)
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                remedy = "Give redfish.ca_cert or, for a self-signed one, set redfish.validate_certs to false."
                raise ApiError(
                    f"The certificate of the BMC at {self._url} is not trusted", remedy, code="untrusted"
                ) from None
            raise ApiError(
                f"No answer from the BMC at {self._url} ({cause})",
                "Check its address and the route.",
                code="unreachable",
            ) from None
        except (errors.SushyError, OSError, ValueError) as error:
            status = getattr(error, "status_code", None)
            remedy = (
                "Check redfish.username and redfish.password, and that user's rights."
                if status in (401, 403)
                else "See the BMC's log."
            )
            reason, code = said(error), "bmc_busy" if is_busy(error) else "bmc_refused"
            raise ApiError(
                f"Could not {doing} at {self._url}: {reason}", remedy_for(reason, remedy), code=code, status=status
            ) from None


def _armed(system: Json) -> bool:
    boot = system.get("Boot") or {}
    return boot.get("BootSourceOverrideEnabled") == "Once" and boot.get("BootSourceOverrideTarget") in ("Cd", "UsbCd")

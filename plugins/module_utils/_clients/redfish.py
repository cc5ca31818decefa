# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A server behind a Redfish BMC. sushy knows most vendors' quirks, and the rest are here."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar

from .._core.data import Json, dig, listing
from .._core.errors import ApiError, RunbookError, needs, root_cause
from .._core.run import Run
from .machine import Facts, Media, server_url, trust
from .retries import CONNECT_SECONDS, repeat

_POWER_SECONDS = 120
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

    def __init__(self, run: Run, settings: Json, _hostname: str) -> None:
        with needs("sushy"):
            import sushy.connector

        self._sushy, self._run, self._settings = sushy, run, settings
        self._url = server_url(settings, "redfish")
        logging.getLogger("sushy").addHandler(logging.NullHandler())

    def inspect(self) -> Facts:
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
            boot = system.json.get("Boot") or {}
            return Facts(
                title=f"the server at {self._url}",
                macs=list(filter(None, macs)),
                uuids=[str(system.uuid or "")],
                powered=system.json.get("PowerState") != "Off",
                # A slot can go on naming an image that it no longer holds.
                media=[slot.image or "" for slot in self._slots() if slot.inserted],
                armed=boot.get("BootSourceOverrideEnabled") == "Once"
                and boot.get("BootSourceOverrideTarget") in ("Cd", "UsbCd"),
            )

    def attach(self, media: Media) -> str:
        self._run.permit_write(f"virtual media to {self._url}")
        self._persist("insert the image", lambda: self._insert(media.url or ""))
        self._persist("set a one-time boot", self._arm)
        return media.url or ""

    def start(self) -> None:
        """A restart is repeated only if it was surely not made: a second would end the install that the first began."""
        self._run.permit_write(f"a restart to {self._url}")
        kinds = self._sushy.ResetType
        with self._translating("start the server"):
            restarts = self._power() != "Off" and kinds.FORCE_RESTART in self._system.get_allowed_reset_system_values()
        if restarts:
            self._persist(
                "start the server",
                lambda: self._system.reset_system(kinds.FORCE_RESTART),
                lambda error: error.status in (429, 503) or self.inspect().armed,
            )
        else:
            self._persist("stop the server", self._power_off)
            self._persist("start the server", lambda: self._power() == "Off" and self._system.reset_system(kinds.ON))

    def detach(self, shown: str) -> None:
        self._run.permit_write(f"an eject to {self._url}")
        self._persist("eject the image", lambda: self._eject([slot for slot in self._slots() if slot.image == shown]))

    def _persist(
        self, doing: str, work: Callable[[], object], may_repeat: Callable[[ApiError], bool] = lambda _: True
    ) -> None:
        """An action is not sent again as it is. `work` looks first at what is still to do."""
        for pause in (*_PAUSES, None):
            try:
                with self._translating(doing):
                    work()
            except ApiError as error:
                if pause is None or not (error.transient and may_repeat(error)):
                    raise
                time.sleep(pause)
            else:
                return

    def _act(self, action: Callable[..., None], *arguments: str) -> None:
        """sushy keeps quiet about a refused eject, and trips over a refused insert that gives no reason."""
        with suppress(TypeError):
            action(*arguments)
        self._sushy.exceptions.raise_for_response(self._answer.request.method, self._answer.url, self._answer)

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

    def _slots(self) -> list[Any]:
        """Those for a CD first, then those for a DVD."""
        owners = [self._system] if "VirtualMedia" in self._system.json else self._system.managers
        slots = []
        for owner in (owner for owner in owners if "VirtualMedia" in owner.json):
            slots += [owner.virtual_media.get_member(path) for path in owner.virtual_media.members_identities]
        if not (usable := [slot for slot in slots if {"CD", "DVD"} & set(slot.json.get("MediaTypes") or [])]):
            raise RunbookError(
                f"The BMC at {self._url} has no virtual CD or DVD drive", "It may need a licence.", code="unsupported"
            )
        return sorted(usable, key=lambda slot: "CD" not in slot.json["MediaTypes"])

    def _eject(self, slots: list[Any]) -> None:
        for slot in (slot for slot in slots if slot.inserted):
            self._act(slot.eject_media)

    def _insert(self, url: str) -> None:
        errors, refusal = self._sushy.exceptions, None
        slots = self._slots()
        if any(slot.inserted and slot.image == url for slot in slots):
            return
        # The server boots from whichever drive it finds first.
        self._eject(slots)
        for slot in slots:
            try:
                self._act(slot.insert_media, url)
            except (errors.MissingActionError, errors.HTTPError) as error:
                if getattr(error, "status_code", 400) not in (400, 405):
                    raise
                refusal = refusal or error
                continue
            slot.refresh()
            if slot.inserted:
                return
        why = f"({_said(refusal)})" if refusal else "(it says that nothing is inserted)"
        raise RunbookError(
            f"The BMC at {self._url} did not take the image {why}",
            "Check that it can reach the image's address.",
            code="media_refused",
        )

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
                if fields is None:
                    raise
                if "UnableToModifyDuringSystemPOST" in f"{error.body} {error}":
                    self._power_off()
            else:
                return

    def _arm_dell(self) -> bool:
        """Some iDRACs take `Cd` for the physical drive."""
        if "dell" not in (self._system.manufacturer or "").lower():
            return False
        for manager in self._system.managers:
            actions = dig(manager.json, "Actions", "Oem") or {}
            for target in (each["target"] for name, each in actions.items() if name.endswith(_DELL_IMPORT)):
                body = {"ShareParameters": {"Target": "ALL"}, "ImportBuffer": _DELL_ONCE}
                manager._conn.post(target, data=body, blocking=True, timeout=_POWER_SECONDS)
                return True
        return False

    def _power(self) -> str:
        self._system.refresh()
        return str(self._system.json.get("PowerState"))

    def _power_off(self) -> None:
        if self._power() != "Off":
            self._system.reset_system(self._sushy.ResetType.FORCE_OFF)
        deadline = time.monotonic() + _POWER_SECONDS
        while self._power() != "Off":
            if time.monotonic() > deadline:
                raise RunbookError(f"The server at {self._url} does not power off", "Look at its BMC.", code="timeout")
            time.sleep(1)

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
            raise ApiError(
                f"Could not {doing} at {self._url}: {_said(error)}", remedy, code="bmc_refused", status=status
            ) from None


def _said(error: Exception) -> str:
    status = getattr(error, "status_code", None)
    return f"{status} {getattr(error, 'detail', None) or 'no reason given'}" if status else str(error)

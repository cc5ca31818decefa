# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Switching a node's machine off, and reading that back."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Protocol

from .._add_nodes.boot import MACHINES
from .._add_nodes.hosts import Host
from .._add_nodes.machine_checks import is_machine_of
from .._clients.boot_driver import Facts
from .._clients.boot_waits import MachineWaits
from .._core.checks import Check, Rule, firm
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.input_values import about
from .._core.run import Run
from .._kube_objects.nodes import name_of
from .machine_api import Owners

SAME_MACHINE = Rule("same_machine", "The machine that is to be switched off has the node's system UUID.")
_FORCED_SECONDS = 120


class Switch(Protocol):
    way: str

    @property
    def is_off(self) -> bool:
        """As it was read for the plan."""

    def checks(self) -> Iterator[Check]: ...

    def power_off(self, grace_seconds: int, accepted: Callable[[], None]) -> None:
        """It returns only once the machine reads as off. Its system has `grace_seconds` to shut down."""


class DriverSwitch:
    """A BMC, a hypervisor or a cloud."""

    def __init__(self, run: Run, host: Host, node: Json) -> None:
        self._run, self._host, self._node, self.way = run, host, node, host.method or ""
        self._facts: Facts | RunbookError
        with about(f"Host {host.name}"):
            driver = MACHINES[self.way](run, host.boot, host.name)
        try:
            self._facts = driver.identify()
        except RunbookError as error:
            self._facts = error

    @property
    def is_off(self) -> bool:
        return isinstance(self._facts, Facts) and not self._facts.powered

    def checks(self) -> Iterator[Check]:
        name, facts = self._host.name, self._facts
        by_hand = "Or switch it off yourself, and name it in powered_off."
        if isinstance(facts, RunbookError):
            judge = SAME_MACHINE.unknown if isinstance(facts, ApiError) else SAME_MACHINE.failed
            yield firm(judge(f"{name}: {facts.cause}", f"{facts.remedy} {by_hand}"))
        elif is_machine_of(facts, self._node):
            yield SAME_MACHINE.passed(f"{name}: {facts.title} has the node's system UUID.")
        else:
            own = dig(self._node, "status", "nodeInfo", "systemUUID") or "none"
            summary = f"{name} has the system UUID {own}, but {facts.title} has {facts.uuids[0] or 'none'}."
            yield firm(SAME_MACHINE.failed(summary, f"Give the host's entry the BMC or VM that runs it now. {by_hand}"))

    def power_off(self, grace_seconds: int, accepted: Callable[[], None]) -> None:
        # The drain may have outlasted the first driver's sign-in and time limit.
        driver = MACHINES[self.way](self._run, self._host.boot, self._host.name)
        waits, facts = MachineWaits(self._run, self._host.name), driver.identify()
        if not is_machine_of(facts, self._node):
            raise RunbookError(f"{facts.title} is no longer the machine of {self._host.name}", "Run again.")
        if facts.powered and grace_seconds:
            try:
                driver.stop(force=False)
            except RunbookError as error:
                self._run.progress(f"{self._host.name}: it takes no shutdown, so its power is cut. {error.cause}")
            else:
                accepted()
                end = time.monotonic() + grace_seconds
                waits.until(
                    lambda: "shutting down" if driver.identify().powered and time.monotonic() < end else None, ""
                )
        if driver.identify().powered:
            driver.stop(force=True)
            accepted()
        remedy = "The Node was not deleted. Look at the machine, and run again."
        waits.until(
            lambda: f"{facts.title} is still on" if driver.identify().powered else None, remedy, _FORCED_SECONDS
        )


class HostSwitch:
    """A BareMetalHost. Its operator shuts the system down first, and then cuts the power."""

    way = "BareMetalHost"

    def __init__(self, owners: Owners, node: Json) -> None:
        self._owners, self._node, self._name = owners, name_of(node), name_of(owners.host or {})

    @property
    def is_off(self) -> bool:
        return _is_off(self._owners.host)

    def checks(self) -> Iterator[Check]:
        if dig(self._owners.host, "spec", "disablePowerOff"):
            summary = f"BareMetalHost {self._name} has disablePowerOff, so {self._node} cannot be switched off."
            yield firm(SAME_MACHINE.failed(summary, "Take that setting away."))
        else:
            yield SAME_MACHINE.passed(f"{self._node}: its Machine is the consumer of BareMetalHost {self._name}.")

    def power_off(self, grace_seconds: int, accepted: Callable[[], None]) -> None:
        kube, hosts = self._owners.kube, self._owners.hosts

        def pending() -> str | None:
            host = kube.get(hosts, self._name)
            error = dig(host, "status", "errorMessage")
            return (
                None if _is_off(host) else f"BareMetalHost {self._name} is still on" + (f" ({error})" if error else "")
            )

        if kube.update(hosts, self._name, lambda live: {"spec": {"online": False}} if live["spec"]["online"] else None):
            accepted()
        remedy = "If its BMC is dead, switch the server off yourself, and name the node in powered_off."
        MachineWaits(kube.run, self._node).until(pending, remedy)


def _is_off(host: Json | None) -> bool:
    """While its BMC cannot be reached, the status keeps the last power that was seen."""
    is_read = not dig(host, "status", "errorType")
    return is_read and dig(host, "spec", "online") is False and dig(host, "status", "poweredOn") is False

# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Taking turns through a Lease, so that forks, and jobs on other machines, never do the same work at once."""

from __future__ import annotations

import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.wait import Polled, Waiter, Waiting, until
from .kube import Kube, Resource
from .kube_rights import Right, rights_check

LEASES = Resource("leases", "coordination.k8s.io", namespace="kube-system")
# A holder that has not renewed for this long was killed.
LEASE_SECONDS = 30

LEASE_RIGHTS = Rule(
    "lease_rights", "The Kubernetes user may keep a Lease in kube-system, by which runs take turns.", about_caller=True
)


def lease_check(kube: Kube, work: str = "") -> Check:
    """With `work`, the rights on its own Lease are enough."""
    name = _name(work) if work else ""
    rights = [Right("create", LEASES), *(Right(verb, LEASES, name=name) for verb in ("get", "patch", "delete"))]
    return rights_check(LEASE_RIGHTS, kube, "take turns with other runs", rights)


@contextmanager
def exclusively(kube: Kube, work: str, waiter: Waiter) -> Iterator[bool]:
    """It yields whether another run had the Lease."""
    lease = _Lease(kube, _name(work))
    waiter.finish({work: lease.acquire()})
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            with suppress(RunbookError):
                kube.update(LEASES, lease.name, lambda live: {"spec": lease.spec()} if lease.holds(live) else None)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield lease.was_taken
    finally:
        ended.set()
        renewer.join()
        with suppress(RunbookError):
            kube.converge(LEASES, lease.name, lambda live: None if lease.holds(live) else live)


def _name(work: str) -> str:
    return f"runbook-openshift-{work}"


def _process_table() -> str:
    """A word that two processes share only if each can see whether the other is alive."""
    try:
        facts = Path("/proc/sys/kernel/random/boot_id").read_text() + os.readlink("/proc/self/ns/pid")
    except OSError:
        return uuid.uuid4().hex[:12]
    return sha256(facts.encode()).hexdigest()[:12]


def _has_ended(holder: str) -> bool:
    """Whether a holder is a process of this machine that is gone, as after Ctrl-C."""
    rest, _, table = holder.rpartition("-")
    process = rest.rpartition("-")[2]
    if table != _process_table() or not process.isdecimal():
        return False
    try:
        os.kill(int(process), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        return False
    return False


class _Lease:
    def __init__(self, kube: Kube, name: str) -> None:
        self._kube, self.name = kube, name
        self._holder = f"{socket.gethostname()}-{uuid.uuid4().hex[:6]}-{os.getpid()}-{_process_table()}"
        self.was_taken = False
        # When each version was first seen. Our own clock decides, as the holder's may be wrong.
        self._seen: dict[str, float] = {}

    def spec(self) -> Json:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        return {"holderIdentity": self._holder, "leaseDurationSeconds": LEASE_SECONDS, "renewTime": now}

    def holds(self, live: Json | None) -> bool:
        return bool(dig(live, "spec", "holderIdentity") == self._holder)

    def acquire(self) -> Waiting[str]:
        yield from until(Polled(self._take))
        return "our turn"

    def _take(self) -> str | None:
        live = self._kube.get(LEASES, self.name)
        if live and not self.holds(live):
            self.was_taken = True
            holder = str(dig(live, "spec", "holderIdentity"))
            since = self._seen.setdefault(live["metadata"]["resourceVersion"], time.monotonic())
            lasts = time.monotonic() - since < (dig(live, "spec", "leaseDurationSeconds") or LEASE_SECONDS)
            if lasts and not _has_ended(holder):
                return f"waiting for another run ({holder})"
        try:
            wanted = (live or {"metadata": {"name": self.name}}) | {"spec": self.spec()}
            self._kube.store(LEASES, self.name, live, wanted)
        except ApiError as error:
            if error.status == 409 or (error.status == 404 and live):
                self.was_taken = True
                return "waiting for another run"
            raise
        return None

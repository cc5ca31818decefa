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

from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.wait import Polled, Waiter, Waiting, until
from .kube import Kube, Resource
from .kube_rights import Right, rights_check

LEASES = Resource("leases", "coordination.k8s.io", namespace="kube-system")
# A holder that has not renewed for this long was killed.
LEASE_SECONDS = 30

LEASE_RIGHTS = Rule(
    "lease_rights", "The Kubernetes user may keep a Lease in kube-system, by which runs take turns.", about_caller=True
)


def lease_check(kube: Kube) -> Check:
    rights = (Right(verb, LEASES) for verb in ("get", "create", "patch", "delete"))
    return rights_check(LEASE_RIGHTS, kube, "take turns with other runs", rights)


@contextmanager
def exclusively(kube: Kube, work: str, waiter: Waiter) -> Iterator[None]:
    lease = _Lease(kube, f"runbook-openshift-{work}")
    waiter.finish({work: lease.acquire()})
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            with suppress(ApiError):
                kube.update(LEASES, lease.name, lambda live: {"spec": lease.spec()} if lease.holds(live) else None)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        ended.set()
        renewer.join()
        with suppress(ApiError):
            kube.converge(LEASES, lease.name, lambda live: None if lease.holds(live) else live)


class _Lease:
    def __init__(self, kube: Kube, name: str) -> None:
        self._kube, self.name = kube, name
        self._holder = f"{socket.gethostname()}-{os.getpid()}-{uuid.uuid4().hex[:6]}"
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
            since = self._seen.setdefault(live["metadata"]["resourceVersion"], time.monotonic())
            if time.monotonic() - since < (dig(live, "spec", "leaseDurationSeconds") or LEASE_SECONDS):
                return f"waiting for another run ({dig(live, 'spec', 'holderIdentity')})"
        try:
            wanted = (live or {"metadata": {"name": self.name}}) | {"spec": self.spec()}
            self._kube.store(LEASES, self.name, live, wanted)
        except ApiError as error:
            if error.status == 409 or (error.status == 404 and live):
                return "waiting for another run"
            raise
        return None

# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How far one host has come, judged from its Node and its certificate requests alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from .._core.dicts import Json, condition
from .._core.text import listing
from .._kube_objects.nodes import has_not_ready_taint, is_ready, labels_of, taints_of
from .csr import CLIENT, SERVING, Csr
from .host_state import addresses_of
from .hosts import Host
from .settling import configuration_failure, unsettled

UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"
_UNFOUND = "cloud_provider", f"it keeps the taint {UNINITIALIZED}, as the cloud controller has not found its VM"
SKEW = timedelta(seconds=10)
# Kubernetes deletes an issued request after this long.
_KEPT = timedelta(hours=1)


@dataclass(frozen=True)
class JoinProgress:
    """`requests` are those for this host's name, oldest first. `leased` has its addresses besides its `ips`."""

    host: Host
    node: Json | None
    requests: list[Csr]
    booted_at: str | None
    window: timedelta
    leased: Sequence[str] = ()
    # The cluster's MachineConfigPools.
    pools: Sequence[Json] = ()

    def faults(self, request: Csr) -> list[str]:
        if request.kind == CLIENT:
            return list(request.client_faults(node_exists=bool(self.node), window=self._client_window))
        names, ips = [self.host.name, *self.host.dns_names], [*self.host.ips, *self.leased]
        return list(request.serving_faults(registered_at=self._registered_at, names=names, ips=ips))

    def approvable(self) -> list[Csr]:
        return [each for each in self.requests if each.pending and not self.faults(each)] if not self.serves else []

    @property
    def serves(self) -> bool:
        """Whether it has a serving certificate for all its Node's addresses, and waits for no other."""
        if not self._registered_at:
            return False
        if not self._issued:
            # A kubelet that lacks one asks every 15 minutes, so an old node that does not ask has one.
            return _age(self._registered_at) > _KEPT and not self._unanswered
        awaited = [
            each
            for each in self._unanswered
            if each.filed_at > self._issued[0].filed_at
            and not each.refused
            and not (each.pending and self.faults(each))
        ]
        return not awaited and any(self._addresses <= each.names for each in self._issued)

    @property
    def at_impasse(self) -> bool:
        """Whether it asks for what we will not approve, and can only ask for the same again."""
        if not self.node:
            closed = self._client_window[1] < datetime.now(UTC)
            return bool(self.booted_at) and closed and self.stage()[0] == "client_csr" and not self.approvable()
        if self.serves or self.uninitialized:
            return False
        current = [each for each in self._unanswered if each.names == self._addresses]
        return bool(current) and all(each.pending and self.faults(each) for each in current)

    @property
    def marks(self) -> Json:
        """The labels and taints that the node lacks."""
        labels = {
            key: value
            for key, value in self.host.labels.items()
            if labels_of(self.node or {"metadata": {}}).get(key) != value
        }
        have = [
            (each["key"], each.get("value", ""), each["effect"]) for each in (taints_of(self.node) if self.node else [])
        ]
        taints = [each for each in self.host.taints if (each["key"], each.get("value", ""), each["effect"]) not in have]
        return {key: value for key, value in {"labels": labels, "taints": taints}.items() if value}

    @property
    def uninitialized(self) -> bool:
        return bool(self.node) and any(each["key"] == UNINITIALIZED for each in taints_of(self.node or {}))

    def stage(self) -> tuple[str, str]:
        """What it waits for, by its name and in words. `joined` when that is nothing."""
        if not self.node:
            if any(each.kind == CLIENT and "Approved" in each.verdicts for each in self.requests):
                return "registration", "its first certificate is approved, and it has not registered yet"
            return self._asking(CLIENT, "client_csr") or ("install", "it has not asked for a certificate yet")
        if not self.serves:
            return self._asking(SERVING, "serving_csr") or self._unserved()
        if not is_ready(self.node) or has_not_ready_taint(self.node):
            return "ready", f"it is not Ready ({condition(self.node, 'Ready').get('message') or 'no reason given'})"
        if self.uninitialized:
            return _UNFOUND
        if waiting_for := unsettled(self.node, self.host.labels, list(self.pools)):
            return "machine_config", waiting_for
        return "joined", "Ready"

    def refusal(self) -> str | None:
        """A request that would have been right was turned down, and none other is on its way."""
        if self.node and (failure := configuration_failure(self.node)) and self.stage()[0] == "machine_config":
            return failure
        requests = self._unanswered if self.node else [each for each in self.requests if each.kind == CLIENT]
        own = [each for each in requests if not self.faults(each)]
        if self.serves or not own or not all(each.refused for each in own):
            return None
        verdict = own[-1].refused or {}
        return f"its request {own[-1].name} is {verdict['type']} ({verdict.get('message') or verdict.get('reason')})"

    def timeline(self) -> list[Json]:
        events = {"Booted": self.booted_at, "Registered": self._registered_at}
        for kind, title in {CLIENT: "Client certificate", SERVING: "Serving certificate"}.items():
            approved = [each for each in self.requests if each.kind == kind and "Approved" in each.verdicts]
            events[title] = min(
                (each.verdicts["Approved"].get("lastUpdateTime") or each.filed_at for each in approved), default=None
            )
        events["Ready"] = (
            condition(self.node, "Ready").get("lastTransitionTime") if self.node and is_ready(self.node) else None
        )
        order = ("Booted", "Client certificate", "Registered", "Serving certificate", "Ready")
        return [{"event": event, "at": events[event]} for event in order]

    @property
    def _registered_at(self) -> str | None:
        return self.node["metadata"]["creationTimestamp"] if self.node else None

    @property
    def _addresses(self) -> set[str]:
        return addresses_of(self.node or {}) - {""}

    @property
    def _client_window(self) -> tuple[datetime, datetime]:
        if self.booted_at:
            booted = datetime.fromisoformat(self.booted_at)
            return booted - SKEW, booted + self.window
        return datetime.now(UTC) - self.window, datetime.now(UTC) + self.window

    @cached_property
    def _serving(self) -> list[Csr]:
        """Those that this very node has filed. An earlier node of its name may have left others."""
        own = [each for each in self.requests if each.kind == SERVING and each.from_node]
        return [each for each in own if self._registered_at and each.filed_at >= self._registered_at]

    @cached_property
    def _issued(self) -> list[Csr]:
        """The last one that was issued, or several if they were filed in the same second."""
        issued = [each for each in self._serving if each.issued]
        return [each for each in issued if each.filed_at == issued[-1].filed_at]

    @cached_property
    def _unanswered(self) -> list[Csr]:
        """Those since then. A pending request outlasts the issued one that took its place, so an old one is ignored."""
        since = self._issued[0].filed_at if self._issued else ""
        return [
            each for each in self._serving if not each.issued and each.filed_at >= since and _age(each.filed_at) < _KEPT
        ]

    def _unserved(self) -> tuple[str, str]:
        """What a node waits for that lacks its serving certificate, and has no request pending."""
        if unsigned := [each for each in self._unanswered if not each.refused]:
            return "serving_csr", f"its request {unsigned[-1].name} is approved, and has not been signed yet"
        if self.uninitialized:
            return _UNFOUND
        if self._issued:
            lacking = listing(sorted(self._addresses - self._issued[-1].names))
            return "serving_csr", f"its serving certificate lacks {lacking}, and it has not asked for another yet"
        return "serving_csr", "it has not asked for its serving certificate yet"

    def _asking(self, kind: str, stage: str) -> tuple[str, str] | None:
        pending = [each for each in self.requests if each.kind == kind and each.pending]
        if good := [each for each in pending if not self.faults(each)]:
            return stage, f"its request {good[0].name} waits for approval"
        return (
            (stage, f"its request {pending[-1].name} is left pending: {self.faults(pending[-1])[0]}")
            if pending
            else None
        )


def _age(moment: str) -> timedelta:
    return datetime.now(UTC) - datetime.fromisoformat(moment)

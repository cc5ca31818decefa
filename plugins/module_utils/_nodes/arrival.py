# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How far one host has come, judged from its Node and its certificate requests alone."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from .._core.data import Json, condition, dig
from .._scheduling.nodes import is_ready, labels_of, taints_of
from .csr import CLIENT, SERVING, Request
from .hosts import Host
from .standing import addresses_of

UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"
_SKEW = timedelta(seconds=10)
# Kubernetes deletes an issued request after this long.
_KEPT = timedelta(hours=1)


@dataclass(frozen=True)
class Arrival:
    """`requests` are those for this host's name."""

    host: Host
    node: Json | None
    requests: list[Request]
    booted_at: str | None
    window: timedelta

    def faults(self, request: Request) -> list[str]:
        if request.kind == CLIENT:
            now, booted = datetime.now(UTC), self.booted_at and datetime.fromisoformat(self.booted_at)
            window = (booted - _SKEW, booted + self.window) if booted else (now - self.window, now + self.window)
            return list(request.client_faults(node_exists=bool(self.node), window=window))
        # The node's own word for its addresses counts only when none were declared.
        ips = self.host.ips or addresses_of(self.node or {})
        return list(
            request.serving_faults(node_exists=bool(self.node), names=[self.host.name, *self.host.dns_names], ips=ips)
        )

    def approvable(self) -> list[Request]:
        return [each for each in self.requests if each.pending and not self.faults(each)] if not self.serves else []

    @property
    def serves(self) -> bool:
        """A kubelet that lacks its serving certificate keeps asking, so an old node that does not ask has one."""
        if not self.node:
            return False
        own = [each for each in self._since_registration() if each.kind == SERVING]
        if any(each.issued for each in own):
            return True
        age = datetime.now(UTC) - datetime.fromisoformat(self.node["metadata"]["creationTimestamp"])
        return age > _KEPT and not own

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
            return self._asking(SERVING, "serving_csr") or (
                "serving_csr",
                "it has not asked for its serving certificate yet",
            )
        if not is_ready(self.node) or any(
            each["key"] == "node.kubernetes.io/not-ready" for each in taints_of(self.node)
        ):
            return "ready", f"it is not Ready ({condition(self.node, 'Ready').get('message') or 'no reason given'})"
        if self.uninitialized:
            return "cloud_provider", f"it keeps the taint {UNINITIALIZED}, as the cloud controller has not found its VM"
        return "joined", "Ready"

    def refusal(self) -> str | None:
        """A request that would have been right was turned down, and none other is on its way."""
        kind = SERVING if self.node else CLIENT
        own = [each for each in self.requests if each.kind == kind and not self.faults(each)]
        refused = [
            (each, each.verdicts[verdict])
            for each in own
            for verdict in ("Denied", "Failed")
            if verdict in each.verdicts
        ]
        if self.serves or not refused or len(refused) < len(own):
            return None
        request, verdict = refused[-1]
        return f"its request {request.name} is {verdict['type']} ({verdict.get('message') or verdict.get('reason')})"

    def timeline(self) -> list[Json]:
        events = {"Booted": self.booted_at, "Registered": dig(self.node, "metadata", "creationTimestamp")}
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

    def _since_registration(self) -> list[Request]:
        """An earlier node of this name may have left requests."""
        return [each for each in self.requests if each.filed_at >= dig(self.node, "metadata", "creationTimestamp")]

    def _asking(self, kind: str, stage: str) -> tuple[str, str] | None:
        pending = [each for each in self.requests if each.kind == kind and each.pending]
        if good := [each for each in pending if not self.faults(each)]:
            return stage, f"its request {good[0].name} waits for approval"
        return (
            (stage, f"its request {pending[-1].name} is left pending: {self.faults(pending[-1])[0]}")
            if pending
            else None
        )

"""The Machine Config Operator: it drains and restarts each pool's nodes one at a time, and all pools side by side."""

from __future__ import annotations

from .. import Json
from ..context import Context
from ..kubernetes.api import Api
from ..kubernetes.kubelets import restart_pods
from ..kubernetes.machines import (
    MACHINE_CONFIG,
    NODES,
    Machine,
    drain,
    kubelet_version,
    machine_config_notes,
    rendered_config,
    set_ready,
)
from .identity import MACHINE_CONFIG_POOLS
from .updates import condition

SECONDS_TO_RESTART = 4
ADDED_NODES = f"{NODES}?labelSelector=sandbox/added"
_ROLE = "node-role.kubernetes.io"


class MachineConfigOperator:
    def __init__(self, context: Context, release: str) -> None:
        self._context, self._release = context, release
        self._begin()

    def _begin(self) -> None:
        self.is_busy, self.has_updated_the_masters = False, True
        # A fault: the pool whose nodes cannot pull the new image. They stay Ready.
        self.degraded_pool = ""
        # The nodes in the order in which they have restarted.
        self.restarted: list[str] = []
        self._at_work: dict[str, Machine] = {}

    def restore(self, api: Api, release: str) -> None:
        self._release = release
        at_work = list(self._at_work)
        self._begin()
        for name in (each["metadata"]["name"] for each in api.items(MACHINE_CONFIG_POOLS)):
            if name in ("master", "worker"):
                api.patch(
                    f"{MACHINE_CONFIG_POOLS}/{name}", {"metadata": {"annotations": None}, "spec": {"paused": None}}
                )
            else:
                api.delete(f"{MACHINE_CONFIG_POOLS}/{name}")
        for node in api.items(NODES):
            name, pool = node["metadata"]["name"], _pool_of(node, [])
            if name in at_work or _note(node, "currentConfig") not in ("", rendered_config(pool, release)):
                self._bring_back(api, name, pool)
        self.render(api, release)
        self.sync(api)

    def render(self, api: Api, release: str) -> None:
        self._release, self.is_busy, self.has_updated_the_masters = release, True, False
        for name in (each["metadata"]["name"] for each in api.items(MACHINE_CONFIG_POOLS)):
            configuration = {"name": rendered_config(name, release)}
            api.patch(f"{MACHINE_CONFIG_POOLS}/{name}", {"spec": {"configuration": configuration}})

    def sync(self, api: Api) -> None:
        pools = {each["metadata"]["name"]: each for each in api.items(MACHINE_CONFIG_POOLS)}
        nodes = [node for node in api.items(NODES) if _note(node, "currentConfig")]
        is_busy = False
        for name, pool in pools.items():
            configuration = {"name": rendered_config(name, self._release)}
            if pool["spec"].get("configuration") != configuration:
                api.patch(f"{MACHINE_CONFIG_POOLS}/{name}", {"spec": {"configuration": configuration}})
            own = [node for node in nodes if _pool_of(node, list(pools)) == name]
            old = [node for node in own if _note(node, "currentConfig") != rendered_config(name, self._release)]
            is_paused = pool["spec"].get("paused", False)
            # A pause does not stop a node that has begun.
            begun = [node for node in old if node["metadata"]["name"] in self._at_work]
            for node in begun or ([] if is_paused else old[:1]):
                self._update(api, node, name)
            degraded = sum(_note(node, "state") == "Degraded" for node in own)
            _report(api, pool, len(own), len(own) - len(old), len(begun), degraded)
            is_busy = is_busy or bool(begun) or (bool(old) and not is_paused)
            if name == "master":
                self.has_updated_the_masters = not old
        self.is_busy = is_busy

    def _update(self, api: Api, node: Json, pool: str) -> None:
        name, now, wanted = node["metadata"]["name"], self._context.now(), rendered_config(pool, self._release)
        if not (machine := self._at_work.get(name)):
            self._at_work[name] = Machine(name, self._release, now, 0)
            _annotate(api, name, desiredConfig=wanted, state="Working", desiredDrain=f"drain-{wanted}")
        elif machine.leaving_since:
            if now - machine.leaving_since >= SECONDS_TO_RESTART:
                self._bring_back(api, name, pool)
                self.restarted.append(self._at_work.pop(name).name)
        elif drain(api, machine):
            _annotate(api, name, lastAppliedDrain=f"drain-{wanted}")
            if pool == self.degraded_pool:
                _annotate(api, name, state="Degraded", reason="failed to pull the image: no such host")
            else:
                _annotate(api, name, state="Working", reason="")
                machine.leaving_since = now
                set_ready(api, name, False, "Kubelet stopped posting node status.")

    def _bring_back(self, api: Api, name: str, pool: str) -> None:
        api.patch(
            f"{NODES}/{name}/status", {"status": {"nodeInfo": {"kubeletVersion": kubelet_version(self._release)}}}
        )
        set_ready(api, name, True)
        restart_pods(api, name)
        notes = machine_config_notes(pool, self._release)
        api.patch(f"{NODES}/{name}", {"metadata": {"annotations": notes}, "spec": {"unschedulable": None}})


def misplaced(api: Api, pools: list[Json]) -> list[str]:
    """The added nodes whose labels have put them in another pool than that of their configuration."""
    names = [pool["metadata"]["name"] for pool in pools]
    return [
        node["metadata"]["name"]
        for node in api.items(ADDED_NODES)
        if not _note(node, "currentConfig").startswith(f"rendered-{_pool_of(node, names)}-")
    ]


def _note(node: Json, key: str) -> str:
    return str(node["metadata"].get("annotations", {}).get(f"{MACHINE_CONFIG}/{key}", ""))


def _annotate(api: Api, name: str, **notes: str) -> None:
    annotations = {f"{MACHINE_CONFIG}/{key}": value for key, value in notes.items()}
    api.patch(f"{NODES}/{name}", {"metadata": {"annotations": annotations}})


def _pool_of(node: Json, pools: list[str]) -> str:
    """A pool of the user's own takes its nodes from the pool worker."""
    names = ["master", *(name for name in pools if name != "worker")]
    return next((name for name in names if f"{_ROLE}/{name}" in node["metadata"]["labels"]), "worker")


def _report(api: Api, pool: Json, size: int, updated: int, unavailable: int, degraded: int) -> None:
    counts = {
        "observedGeneration": pool["metadata"]["generation"],
        "machineCount": size,
        "updatedMachineCount": updated,
        "readyMachineCount": updated,
        "unavailableMachineCount": unavailable,
        "degradedMachineCount": degraded,
    }
    if counts.items() <= pool.get("status", {}).items():
        return
    states = {
        "Updated": updated == size,
        "Updating": updated < size and not pool["spec"].get("paused", False),
        "NodeDegraded": degraded > 0,
        "Degraded": degraded > 0,
    }
    status = counts | {"conditions": [condition(kind, state) for kind, state in states.items()]}
    api.patch(f"{MACHINE_CONFIG_POOLS}/{pool['metadata']['name']}/status", {"status": status})

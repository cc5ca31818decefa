# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A ManagedServiceAccount on a hub, and the ManifestWork that gives it its rights on the cluster."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Literal, TypedDict

from .._clients.hub import ACCOUNTS, DEFAULT_ACCOUNT, MANAGED_CLUSTERS, Managed
from .._clients.kube import MANAGER, Resource
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.errors import InputError, RunbookError
from .._core.plan import Change, Plan
from .._core.run import CLUSTER_ID, Run
from .._core.shapes import misfit
from .._core.text import listing
from .._core.wait import Polled, Waiting, until
from .._kube_objects.managed_clusters import claim
from .._kube_objects.nodes import annotations_of, labels_of, name_of

HUB_AGENT = Rule("hub_agent", "The hub reaches the cluster, and its add-on managed-serviceaccount is Available.")
HUB_OWNED = Rule("hub_objects_owned", "The account's objects on the hub are absent, or were made by this collection.")
HUB_RIGHTS = Rule("hub_rights", "The hub's user may write the account's objects.", about_caller=True)

ACCOUNT, RIGHTS = "ManagedServiceAccount", "ManifestWork"
_WORKS = Resource("manifestworks", "work.open-cluster-management.io")
_ADDONS = Resource("managedclusteraddons", "addon.open-cluster-management.io", "v1alpha1")
_RESOURCES = {ACCOUNT: ACCOUNTS, RIGHTS: _WORKS}
_OURS = {"app.kubernetes.io/managed-by": MANAGER}
_RBAC = "rbac.authorization.k8s.io"
# An annotation of a ClusterRole that is to hold in only one namespace.
BIND_IN = "runbook.openshift/bind-in"
# The hub's default is 360 days.
TOKEN_LIFE = "1h0m0s"


class HubAccessOptions(TypedDict):
    state: Literal["present", "absent"]
    cluster_roles: list[Json] | None


def plan_hub_access(run: Run) -> Plan:
    options, managed = run.options(HubAccessOptions), Managed.of(run)
    if not (cluster := managed.hub.get(MANAGED_CLUSTERS, managed.name)):
        cause = f"There is no ManagedCluster {managed.name} at {managed.hub.server}"
        raise RunbookError(cause, "Check hub_cluster and hub_kubeconfig.", code="not_found")
    run.works_on(CLUSTER_ID, f"managed cluster {managed.name}", lambda: claim(cluster, "id.openshift.io"))
    account = _Account(run, managed)
    if options["state"] == "absent":
        return account.plan({RIGHTS: None, ACCOUNT: None}, [])
    addon = managed.hub.get(_ADDONS.within(managed.name), "managed-serviceaccount") or {}
    namespace = dig(addon, "status", "namespace") or "open-cluster-management-agent-addon"
    manifests = list(_manifests(account.name, namespace, _read_roles(options["cluster_roles"])))
    rotation, workload = {"rotation": {"validity": TOKEN_LIFE}}, {"workload": {"manifests": manifests}}
    return account.plan({ACCOUNT: rotation, RIGHTS: workload}, [_agent_check(cluster, addon)])


def _read_roles(roles: list[Json] | None) -> list[Json]:
    if not roles or misfit(roles, [{"metadata": {"name": str}, "rules": [dict]}]):
        remedy = "Give one or more ClusterRoles, as in the collection's examples/rbac/cluster.yml."
        raise InputError("cluster_roles does not list ClusterRoles with a name and rules", remedy)
    return roles


def _manifests(account: str, namespace: str, roles: list[Json]) -> Iterator[Json]:
    """Each has a name of its own. A ManifestWork would take over a role that exists, and delete it with itself."""
    for role in roles:
        metadata, kinds = {"name": f"{account}:{name_of(role)}"}, {"apiVersion": f"{_RBAC}/v1"}
        yield kinds | {"kind": "ClusterRole", "metadata": metadata, "rules": role["rules"]}
        binding = {
            "roleRef": {"apiGroup": _RBAC, "kind": "ClusterRole", **metadata},
            "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": account}],
        }
        if only := annotations_of(role).get(BIND_IN):
            yield kinds | {"kind": "RoleBinding", "metadata": metadata | {"namespace": only}} | binding
        else:
            yield kinds | {"kind": "ClusterRoleBinding", "metadata": metadata} | binding


def _agent_check(cluster: Json, addon: Json) -> Check:
    name = name_of(cluster)
    if condition(cluster, "ManagedClusterConditionAvailable").get("status") != "True":
        return HUB_AGENT.failed(f"Cluster {name} is not available on the hub.", "Check its klusterlet, and run again.")
    if condition(addon, "Available").get("status") != "True":
        remedy = "Enable the component managedserviceaccount of the multicluster engine."
        return HUB_AGENT.failed(f"The add-on managed-serviceaccount of cluster {name} is not Available.", remedy)
    return HUB_AGENT.passed(f"The hub reaches cluster {name}.")


def _shown(kind: str, spec: Json | None) -> Json | None:
    if spec is None:
        return None
    if kind == ACCOUNT:
        return {"token_life": dig(spec, "rotation", "validity")}
    manifests = dig(spec, "workload", "manifests") or []
    digest = hashlib.sha256(json.dumps(manifests, sort_keys=True).encode()).hexdigest()[:12]
    return {"roles": [name_of(each) for each in manifests if each["kind"] == "ClusterRole"], "rules_digest": digest}


def _is_theirs(live: Json | None) -> bool:
    return live is not None and not _OURS.items() <= labels_of(live).items()


class _Account:
    def __init__(self, run: Run, managed: Managed) -> None:
        self._run, self._managed, self.name = run, managed, managed.account or DEFAULT_ACCOUNT

    def plan(self, specs: dict[str, Json | None], preconditions: list[Check]) -> Plan:
        """`specs` has each kind's, in the order of the writes. None is for an object that is to go."""
        live = {kind: self._read(kind) for kind in specs}
        changes = []
        for kind, spec in specs.items():
            before, after = _shown(kind, dig(live[kind], "spec")), _shown(kind, spec)
            if before != after:
                action = "delete" if after is None else "update" if before else "create"
                changes.append(Change(action, kind, f"{self._managed.name}/{self.name}", before, after))
        result = {"service_account": self.name}

        def apply() -> Json:
            for change in changes:
                self._write(change.kind, specs[change.kind])
                self._run.record_change(change)
            pending = self._unready if specs[ACCOUNT] else self._remaining
            self._run.waiter().finish({f"account {self.name}": self._waiting(pending)})
            return result

        checks = [self._ownership(live), *preconditions]
        if changes:
            verbs = {"create": "create", "update": "patch", "delete": "delete"}
            rights = [Right(verbs[change.action], self._resource(change.kind)) for change in changes]
            checks.append(rights_check(HUB_RIGHTS, self._managed.hub, "manage the account", rights))
        return Plan(checks, changes, result, apply)

    def _resource(self, kind: str) -> Resource:
        return _RESOURCES[kind].within(self._managed.name)

    def _read(self, kind: str) -> Json | None:
        return self._managed.hub.get(self._resource(kind), self.name)

    def _ownership(self, live: dict[str, Json | None]) -> Check:
        if theirs := [kind for kind, each in live.items() if _is_theirs(each)]:
            summary = f"Someone else made the {listing(theirs)} {self.name} of cluster {self._managed.name}."
            return HUB_OWNED.failed(summary, "Give another hub_service_account.")
        return HUB_OWNED.passed(f"Nobody else has an account {self.name} there.")

    def _write(self, kind: str, spec: Json | None) -> None:
        resource = self._resource(kind)
        metadata = {"name": self.name, "labels": _OURS}
        new = {"apiVersion": f"{resource.group}/{resource.version}", "kind": kind, "metadata": metadata}

        def wanted(now: Json | None) -> Json | None:
            if _is_theirs(now) and not self._run.overrides(HUB_OWNED.id):
                raise RunbookError(f"Someone else has just made the {kind} {self.name}", "Run again.", code="conflict")
            return spec and {**(now or new), "spec": (dig(now, "spec") or {}) | spec}

        self._managed.hub.converge(resource, self.name, wanted)

    def _waiting(self, pending: Callable[[], str | None]) -> Waiting[str]:
        yield from until(Polled(pending))
        return "done"

    def _unready(self) -> str | None:
        reported = condition(self._read(ACCOUNT) or {}, "TokenReported")
        if reported.get("status") == "False":
            cause = f"The cluster's agent got no token for {self.name}: {reported.get('message')}"
            raise RunbookError(cause, "Read the log of its managed-serviceaccount add-on.", code="operation_failed")
        if reported.get("status") != "True":
            return "waiting for its token"
        work = self._read(RIGHTS) or {}
        applied = condition(work, "Applied")
        if applied.get("status") != "True" or applied.get("observedGeneration") != dig(work, "metadata", "generation"):
            return f"waiting for its roles on the cluster. {applied.get('message', '')}".strip(". ")
        return None

    def _remaining(self) -> str | None:
        """The cluster's agent lets the ManifestWork go once it has removed the roles."""
        left = [kind for kind in _RESOURCES if self._read(kind)]
        return f"waiting for the cluster's agent to remove the {listing(left)}" if left else None

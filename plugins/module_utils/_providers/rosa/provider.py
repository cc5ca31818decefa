# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Red Hat OpenShift Service on AWS, with hosted control planes or Classic."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cached_property

from ..._clients.ocm import Ocm
from ..._clients.ocm_signin import OCM_OPTIONS
from ..._core.checks import Check
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError, InputError, RunbookError
from ..._core.jobs import Operation
from ..._core.run import Run
from ..._core.text import listing
from ..._core.versions import Version
from ..._core.wait import Polled
from ..._kube_objects.nodes import roles_of
from ..base import GateOptions, Provider, Recorded, Traits
from ..control_plane import Consent
from ..model import Cluster, Issuance, Pool, PoolAction, Removal
from ..rules import CLUSTER_STATE, QUOTA
from ..settings import Settings, without
from . import credential, limits, progress, wire
from .control_plane import RosaControlPlane
from .instance_types import InstanceTypes
from .upgrades import UPGRADE_POLICY, Upgrade, pool_policies, upgrades_from

_ROSA = "product.id = 'rosa'"


class Rosa(Provider):
    name = "rosa"
    title = "ROSA"
    option_spec = OCM_OPTIONS
    kubeconfig_source = (
        "'oc login' writes one, and so does cluster_kubeconfig (in roles: cluster_access_request_admin)."
    )

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._ocm = Ocm(run)
        self._documents: dict[str, Json] = {}
        self._releases: dict[str, dict[str, Json]] = {}
        self._upgrades: dict[tuple[str, str], Upgrade] = {}
        self._launches = progress.Launches()

    @cached_property
    def _kind(self) -> wire.Kind:
        return wire.kind_of(self.cluster)

    @property
    def _path(self) -> str:
        return f"/clusters/{self.cluster.id}"

    @property
    def _document(self) -> Json:
        """It has more than the cluster's details, which tasks return."""
        return self._documents[self.cluster.id]

    @property
    def _aws(self) -> Json:
        return self._document.get("aws") or {}

    @property
    def _cluster_tags(self) -> dict[str, str]:
        return self._aws.get("tags") or {}

    @cached_property
    def _cluster_now(self) -> Polled[Cluster]:
        return Polled(self.read_cluster, first=self.cluster)

    @property
    def traits(self) -> Traits:
        kind = self._kind
        return Traits(
            kind.title,
            kind.settings,
            frozenset(kind.settings) - kind.mutable,
            channel_group=self.cluster.channel_group or "stable",
            one_operation_at_a_time=False,
            zonal_subnets=True,
            marks_nodes=kind is wire.CLASSIC,
        )

    def clusters(self) -> list[Cluster]:
        return self._search(_ROSA)

    def read_cluster(self) -> Cluster:
        key = self.cluster_name.lower()
        # The key goes between quotes in a query.
        if not re.fullmatch(r"[-\w]+", key, re.ASCII):
            raise InputError(f"'{self.cluster_name}' cannot be a ROSA cluster", "Give its name, id or external id.")
        found = self._search(f"{_ROSA} AND (id = '{key}' OR name = '{key}' OR external_id = '{key}')")
        if len(found) > 1:
            ids = listing(cluster.id for cluster in found)
            raise InputError(f"Several ROSA clusters are named {key}: {ids}", "Give cluster as one of those ids.")
        if not found:
            raise RunbookError(
                f"There is no ROSA cluster {self.cluster_name} that this account can see at {self._ocm.url}",
                f"Check the name. The clusters there are: {listing(sorted(each.name for each in self.clusters()))}.",
                code="not_found",
            )
        return found[0]

    def _search(self, search: str) -> list[Cluster]:
        documents = self._ocm.items("list clusters", "/clusters", search=search, order="id asc")
        clusters = list(map(wire.read_cluster, documents))
        self._documents |= {document["id"]: document for document in documents}
        return clusters

    def host_variables(self, cluster: Cluster) -> Json:
        """Several clusters may have one name."""
        return {"openshift_cluster": cluster.id}

    def runs_on(self, infrastructure: Json) -> bool:
        name = dig(infrastructure, "status", "infrastructureName")
        return bool(name) and name in (self.cluster.details["infra_id"], self.cluster.id)

    def issuance(self, life: timedelta) -> Issuance:
        if self._has_external_auth:
            return credential.break_glass(self._ocm, self._path, life)
        return credential.UserSignIn(self.run, self._ocm, self._path, self.cluster).plan()

    def user_removal(self) -> Removal:
        if self._has_external_auth:
            return super().user_removal()
        return credential.user_removal(self.run, self._ocm, self._path)

    @property
    def _has_external_auth(self) -> bool:
        """Such a cluster has no OAuth server."""
        return bool(dig(self._document, "external_auth_config", "enabled"))

    def pools(self) -> list[Pool]:
        order = {"order": "id asc"} if self._kind is wire.HCP else {}
        documents = self._ocm.items("list the pools", f"{self._path}/{self._kind.collection}", **order)
        pools = [wire.read_pool(document, self.cluster, self._cluster_tags) for document in documents]
        # Terraform marks the cluster, and none of its pools.
        if dig(self._document, "properties", "rosa_tf_version"):
            return [replace(pool, managed_by="Terraform (it made the cluster)") for pool in pools]
        return pools

    def default_settings(self) -> Settings:
        return {
            "max_surge": "1",
            "max_unavailable": "0",
            "drain_timeout_minutes": 0,
            "disk_size_gib": 300,
            "spot": False,
            "ec2_metadata_http_tokens": "optional",
            "auto_repair": True,
        }

    def manages(self, node: Json) -> bool:
        return self._kind is wire.CLASSIC and bool({"master", "control-plane", "infra"} & set(roles_of(node)))

    def under_way(self, pool: Pool, nodes: list[Json] | None) -> bool:
        if any(map(progress.is_new, pool.own(nodes or []))):
            return True
        with suppress(ApiError):
            return any(policy.started for policy in pool_policies(self._ocm, self._path, pool.name))
        return False

    def offered_updates(self) -> list[str]:
        return dig(self._document, "version", "available_upgrades") or []

    def control_plane(self) -> RosaControlPlane:
        return RosaControlPlane(self._ocm, self)

    def end_of_life(self, release: str) -> date | None:
        path = f"/versions/{wire.version_id(release, self.cluster.channel_group)}"
        end = dig(self._ocm.get(f"read version {release}", path), "end_of_life_timestamp")
        with wire.reading("a version"):
            return datetime.fromisoformat(end).date() if end else None

    def limited_support(self) -> list[tuple[str, str]]:
        reasons = self._ocm.items("list the reasons for limited support", f"{self._path}/limited_support_reasons")
        counting = [reason for reason in reasons if not dig(reason, "override", "enabled")]
        return [(reason.get("summary", "").rstrip("."), reason.get("details", "")) for reason in counting]

    def versions(self, channel_group: str) -> list[str]:
        """A pool can always have its control plane's, and one that is withdrawn only for new HCP clusters."""
        own = [self.cluster.version] if channel_group == self.traits.channel_group else []
        return list(dict.fromkeys([*self._enabled(channel_group), *own]))

    def upgrade_targets(self, settings: Settings, pool: str | None) -> list[str]:
        """Less those that are withdrawn for HCP, as Red Hat's Terraform provider has it."""
        enabled = self._enabled(settings.get("channel_group") or self.traits.channel_group)
        enabled = enabled | self._enabled(self.traits.channel_group)
        targets = upgrades_from(self._ocm, self._path, pool, settings)
        return [target for target in targets if dig(enabled, target, "hosted_control_plane_enabled")]

    def upgrade_route(self, settings: Settings, release: str) -> list[str]:
        """A pool goes only to a release that its own leads to. Where no way is found, its preflight says so."""
        targets = self.upgrade_targets(settings, None)
        on_the_way = [each for each in targets if Version.of(each) < Version.of(release)]
        if release in targets or not on_the_way:
            return [release]
        nearest = max(on_the_way, key=Version.of)
        return [nearest, *self.upgrade_route(settings | {"version": nearest}, release)]

    def _enabled(self, channel_group: str) -> dict[str, Json]:
        if channel_group not in self._releases:
            search = f"enabled = 't' AND rosa_enabled = 't' AND channel_group = '{channel_group}'"
            releases = self._ocm.items("list versions", "/versions", search=search, order="id asc")
            with wire.reading("a version"):
                self._releases[channel_group] = {each["raw_id"]: each for each in releases}
        return self._releases[channel_group]

    def normalize(self, wanted: Settings) -> Settings:
        spelt = wanted.copy()
        if instance_type := wanted.get("instance_type"):
            spelt["instance_type"] = instance_type.lower()
        if subnet := wanted.get("subnet"):
            spelt["subnet"] = subnet.lower()
        if zone := wanted.get("zone"):
            letter_only = len(zone) == 1
            spelt["zone"] = self.cluster.region + zone.lower() if letter_only else zone.lower()
        if "tags" in spelt:
            # The pool has those of the cluster anyway.
            spelt["tags"] = dict(sorted(spelt["tags"].items() - self._cluster_tags.items()))
        return spelt

    def resume(self, step: PoolAction) -> PoolAction:
        if not (step.pool and step.upgrades and (policy := self._upgrade(step).policy())):
            return step
        if not policy.due and not self.run.overrides(UPGRADE_POLICY.id):
            return step
        fields = without(step.fields, "version")
        pool = replace(step.pool, settings=step.before | {"version": policy.version}) if policy.due else step.pool
        return PoolAction("update" if fields else "keep", step.name, pool, fields)

    def preflight(self, steps: list[PoolAction], pools: list[Pool], running: Mapping[str, int]) -> Iterator[Check]:
        if self.cluster.state in ("updating", "failed"):
            yield CLUSTER_STATE.failed(
                f"ROSA changes pools only on a ready cluster, and this one is {self.cluster.details['service_state']}.",
                "Wait until 'rosa describe cluster' shows it ready.",
            )
        yield from limits.checks(steps, pools, self.cluster)
        instance_types = InstanceTypes(self._ocm, self.cluster.region, self._aws)
        for step in steps:
            instance_type = step.fields.get("instance_type")
            if step.action == "create" and instance_type is not None:
                zones = limits.zones_of(step.fields, pools, self.cluster)
                yield instance_types.check(step.name, instance_type, zones)
        yield from self.capacity_checks(steps, running)
        for step in steps:
            if step.upgrades:
                yield from self._upgrade(step).checks(step.before)

    def capacity_checks(self, steps: list[PoolAction], running: Mapping[str, int]) -> Iterator[Check]:
        if any(step.upgrades or step.replaces for step in steps):
            yield QUOTA.warned(
                "OCM does not show AWS's quota, so it was not checked for the nodes that will run beside the old ones.",
                "Look it up in AWS's Service Quotas. No old node is removed before a new one is Ready.",
            )

    def send(self, step: PoolAction) -> Operation:
        collection = f"{self._path}/{self._kind.collection}"
        path, doing = f"{collection}/{step.name}", f"{step.action} pool {step.name}"
        if step.action == "create":
            body = wire.create_body(self._versioned(self._placed(step)), self.cluster)
            self._ocm.create(doing, collection, body, lambda: self._ocm.get(f"read pool {step.name}", path))
        elif step.action == "delete":
            self._ocm.delete(doing, path)
        elif body := wire.patch_body(step, self._kind):
            self._ocm.update(doing, path, body)
        if not step.upgrades:
            return Recorded()
        upgrade = self._upgrade(step)
        upgrade.begin()
        return upgrade

    def explain(self, step: PoolAction, pool: Pool, status: str) -> str:
        progress.require_running(self._cluster_now(), pool.name)
        self._launches.require_progress(pool, status, self.run.wait_timeout)
        behind = Version.of(pool.settings.get("version")) < Version.of(step.after.get("version"))
        if behind and step.action != "create" and (pending := self._upgrade(step).pending()):
            return f"{status}, {pending}"
        return status

    def _versioned(self, step: PoolAction) -> PoolAction:
        """The control plane's version is left out, as rosa does: OCM gives a pool that one even if it is withdrawn."""
        channel_group = step.fields.get("channel_group") or self.traits.channel_group
        own = (step.fields.get("version"), channel_group) == (self.cluster.version, self.traits.channel_group)
        return replace(step, fields=without(step.fields, "version")) if own else step

    def _placed(self, step: PoolAction) -> PoolAction:
        zone = step.fields.get("zone")
        if self._kind is wire.CLASSIC or "subnet" in step.fields or zone is None:
            return step
        return replace(step, fields=step.fields | {"subnet": limits.subnet_in(zone, self.pools())})

    def _upgrade(self, step: PoolAction) -> Upgrade:
        key = (step.name, step.version)
        if key not in self._upgrades:
            consent = Consent.of(self.run.options(GateOptions)["agree_to_version_gates"], "agree_to_version_gates")
            self._upgrades[key] = Upgrade(self._ocm, self._path, *key, consent)
        return self._upgrades[key]

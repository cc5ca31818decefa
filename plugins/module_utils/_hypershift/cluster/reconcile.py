# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `hosted_cluster`."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial

from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources
from ..._clients.kube import NAMESPACES, Resource
from ..._clients.management import HOSTED_CLUSTERS, NODE_POOLS, Hosted
from ..._core.checks import Check
from ..._core.dicts import Json, dig, present
from ..._core.errors import InputError
from ..._core.jobs import Job, carry_out, changes_of
from ..._core.plan import Change, Effect, Kind, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..._kube_objects.nodes import name_of
from ..._providers.hypershift.wire import AzureCluster, read_cluster
from ..._providers.rules import CLUSTER_STATE, IMMUTABLE
from ..azure.files import given_mapping, identities_document, read_identities
from ..azure.infra import Infra
from ..azure.naming import KMS_KEY, Naming
from . import drift, networks, preflight, public_name, release
from .destroy import plan_destroy
from .forecast import forecast
from .issuer import check_issuer
from .pools import Pools, shrinking_checks
from .render import KIND, Rendering
from .request import NAT_SUBNET, SUBSCRIPTIONS, HostedClusterOptions, infra_settings, read_settings
from .secrets import Secrets
from .wait_ready import Readiness


def plan_cluster(run: Run) -> Plan:
    hosted = Hosted.of(run)
    return (
        plan_destroy(run, hosted)
        if run.options(HostedClusterOptions)["state"] == "absent"
        else _Cluster(run, hosted).plan()
    )


class _Cluster:
    def __init__(self, run: Run, hosted: Hosted) -> None:
        self._run, self._hosted, self._kube = run, hosted, hosted.kube
        self._options = run.options(HostedClusterOptions)
        self._settings = read_settings(run.params)
        self._azure, self._live = Resources(run), hosted.find()
        self._checks: list[Check] = []
        self._jobs: list[Job] = []
        self._trials: list[tuple[Resource, Json | None, Json]] = []

    def plan(self) -> Plan:
        run, hosted, live = self._run, self._hosted, self._live
        self._gather()
        initial = read_settings(self._options["initial"] or {})
        if not live:
            if (initial | self._settings).get("endpoint_access", "Public") == "Public":
                initial.pop(NAT_SUBNET, None)
            self._settings = initial | self._settings
            self._require_enough()
        rendering = Rendering(hosted.namespace, hosted.name, self._settings)
        secrets = Secrets(self._options, hosted, rendering, live)
        self._checks += secrets.checks
        if not live and not self._kube.get(NAMESPACES, hosted.namespace):
            self._create("namespace", NAMESPACES, {"metadata": {"name": hosted.namespace}}, {})
        for job in secrets.jobs:
            self._then(job)
        document = (
            self._update(live)
            if live
            else self._plan_create(rendering.cluster(secrets.references), secrets.signing_key)
        )
        self._pools(pools := Pools(hosted, rendering, live, initial))
        self._checks += self._service_checks(document, pools)
        if self._trials and not any(check.id == IMMUTABLE.id and check.status == "fail" for check in self._checks):
            self._checks.append(preflight.accepted(run, hosted, self._trials))

        def apply() -> Json:
            readiness = Readiness(run, hosted, live or {}, pools.all, pools.names)
            if live and not self._jobs and readiness.is_over():
                return _describe(live, exists=True)
            waiter = run.waiter()
            waiter.finish({"objects": carry_out(run, self._jobs)})
            if run.waits:
                readiness.wait(waiter)
            return _describe(hosted.read(), exists=True)

        result = _describe(document, exists=bool(live)) | forecast(run, hosted, document, pools, exists=bool(live))
        return Plan(self._checks, changes_of(self._jobs), result, apply, {Effect.NODES_GO: shrinking_checks})

    def _gather(self) -> None:
        """Add what the infrastructure, the identities and the sign-in say to what the options do."""
        options, settings, live = self._options, self._settings, self._live
        identities = given_mapping(options, "workload_identities", "workload_identities_file")
        infra = given_mapping(options, "infra", "infra_json")
        if not infra and (not live or (identities and "base_domain" in settings and "location" in settings)):
            naming = Naming.of(options, self._azure.subscription, dig(live, "spec", "infraID"))
            made = Infra(self._run, self._azure, naming, identities, assign=options["assign_service_principal_roles"])
            self._checks += made.checks
            self._jobs += made.jobs
            infra = made.document
        if infra:
            settings |= infra_settings(infra, settings)
            if (there := ResourceId.of(settings["private_zone_id"]).subscription) != self._azure.subscription:
                raise InputError(
                    f"The infrastructure is in subscription {there}, not {self._azure.subscription}",
                    "Give that as subscription_id.",
                )
        if clients := read_identities(identities or dig(infra, "workloadIdentities")):
            settings["workload_identities"] = identities_document(clients)
        if kms := dig(identities, KMS_KEY) or dig(infra, KMS_KEY):
            settings["kms_client_id"] = kms
        if live:
            settings.setdefault("infra_id", live["spec"].get("infraID"))
        else:
            settings |= present(
                {"subscription_id": self._azure.subscription, "tenant": self._azure.settings.get("tenant")}
            )

    def _require_enough(self) -> None:
        settings, private = self._settings, self._settings.get("endpoint_access", "Public") != "Public"
        needed = [
            "release_image",
            "oidc_issuer_url",
            "workload_identities",
            "tenant",
            *([NAT_SUBNET] if private else []),
        ]
        if missing := [name for name in needed if name not in settings]:
            raise InputError(f"A new cluster needs {listing(missing)}", "Give each as an option.")
        if "encryption_key_id" in settings and "kms_client_id" not in settings:
            raise InputError(
                "encryption_key_id needs the identity for Key Vault", "Run hosted_cluster_iam with enable_kms."
            )
        if not private and (odd := [name for name in (NAT_SUBNET, SUBSCRIPTIONS) if settings.get(name)]):
            raise InputError(
                f"{listing(odd)} was given, but the cluster would be Public for ever", "Set endpoint_access."
            )

    def _plan_create(self, document: Json, signing_key: bytes | None) -> Json:
        hosted, cluster = self._hosted, AzureCluster.of(document)
        if not signing_key:
            raise InputError("A new cluster needs its issuer's signing key", "Give sa_token_issuer_private_key_path.")
        self._checks += [
            check_issuer(self._run, cluster.issuer, signing_key, self._azure.settings.get("azure_ca_cert")),
            preflight.unique(hosted, cluster.infra_id, cluster.group),
            networks.RANGES.read(self._ranges_check, document),
            *(preflight.private_link(self._run, hosted, self._azure, cluster) if cluster.topology != "Public" else []),
        ]
        shown = {
            "endpoint_access": cluster.topology,
            "release_image": self._settings["release_image"],
            "infra_id": cluster.infra_id,
            "resource_group": str(cluster.group),
            "vnet": str(cluster.vnet),
            "dns_zones": [zone.name for zone in cluster.zones],
        }
        self._create(KIND, HOSTED_CLUSTERS.within(hosted.namespace), document, shown)
        return document

    def _ranges_check(self, document: Json) -> Check:
        planned = [*self._run.planned(Kind.SUBNET, "create"), *map(asdict, changes_of(self._jobs))]
        nodes = networks.node_ranges(self._azure, AzureCluster.of(document).subnet, planned)
        return networks.ranges_check(document["spec"]["networking"], nodes)

    def _service_checks(self, document: Json, pools: Pools) -> list[Check]:
        """What the API would accept, but the operator or Azure would not. Only what this task changes is judged."""
        run, live = self._run, self._live or {}

        def changes(name: str) -> bool:
            return not live or drift.current(live, name) != drift.current(document, name)

        checks = pools.capacity_checks(run, AzureCluster.of(document))
        if changes("release_image"):
            checks += release.checks(run, self._kube, document, live, pools.all)
        if changes("endpoint_access"):
            checks += public_name.checks(run, self._kube, self._azure, document)
        return checks

    def _update(self, live: Json) -> Json:
        if live["metadata"].get("deletionTimestamp"):
            self._checks.append(
                CLUSTER_STATE.failed(f"{self._hosted} is being deleted.", "Finish that with state absent.")
            )
        AzureCluster.of(live)
        differing = drift.differences(live, self._settings)
        self._checks.append(drift.immutable_check(live, differing))
        if not (changed := drift.changeable(live, differing)):
            return live

        def want(now: Json | None) -> Json | None:
            return now and drift.updated(now, drift.changeable(now, drift.differences(now, self._settings)))

        clusters = HOSTED_CLUSTERS.within(self._hosted.namespace)
        change = Change(
            "update", KIND, str(self._hosted), {name: drift.current(live, name) for name in changed}, changed
        )
        self._then(Job(change, partial(self._kube.converge, clusters, self._hosted.name, want)))
        self._trials.append((clusters, live, drift.updated(live, changed)))
        return self._trials[-1][2]

    def _pools(self, pools: Pools) -> None:
        for pool in pools.missing:
            shown = {"replicas": pool["spec"]["replicas"], "instance_type": pool["spec"]["platform"]["azure"]["vmSize"]}
            self._create("nodepool", NODE_POOLS.within(self._hosted.namespace), pool, shown)
        for job in pools.scaling():
            self._then(job)
        self._checks += pools.checks()

    def _create(self, kind: str, resource: Resource, document: Json, shown: Json) -> None:
        name = name_of(document)
        change = Change("create", kind, "/".join(filter(None, [resource.namespace, name])), None, shown)
        self._then(Job(change, partial(self._kube.converge, resource, name, lambda now: now or document)))
        if resource.namespace:
            self._trials.append((resource, None, document))

    def _then(self, job: Job) -> None:
        job.after = list(self._jobs)
        self._jobs.append(job)


def _describe(document: Json, *, exists: bool) -> Json:
    cluster, listed = AzureCluster.of(document), read_cluster(document)
    return {
        "exists": exists,
        "infra_id": cluster.infra_id,
        "available": listed.details["available"],
        "endpoint_access": cluster.topology,
        "api_url": listed.api_url,
        "console_url": listed.console_url,
        "vnet_id": str(cluster.vnet),
        "dns_zone_ids": list(map(str, cluster.zones)),
    }

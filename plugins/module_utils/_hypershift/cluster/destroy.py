# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""`hosted_cluster` with `state: absent`."""

from __future__ import annotations

from functools import partial

from ..._azure.removal import unlink
from ..._clients import azure_ids as ids
from ..._clients.azure_resources import Resources
from ..._clients.kube import SECRETS
from ..._clients.kube_rights import Right, rights_check
from ..._clients.kube_watch import View
from ..._clients.management import HOSTED_CLUSTERS, LINK_SERVICES, NODE_POOLS, Hosted, all_hosted_clusters
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import RunbookError
from ..._core.jobs import Job, carry_out, changes_of
from ..._core.plan import Change, Effect, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..._core.wait import Waiting, until
from ..._kube_objects.nodes import name_of
from ..._providers.hypershift.wire import AzureCluster
from ..._providers.rules import IMMUTABLE
from ..azure.naming import Naming
from ..azure.options import ResourceOptions
from ..azure.teardown import Teardown
from ..private_link.rules import linked_vnet
from .preflight import unique
from .render import INFRA_LABEL, KIND, SAFE_LABEL

DELETE_RIGHTS = Rule(
    "delete_rights", "The Kubernetes user may delete the HostedCluster, and change its finalizers.", about_caller=True
)

# The hypershift program's own, so that either tool can finish what the other began. It keeps the object, and with it
# the infra ID, until Azure is clean.
FINALIZER = "openshift.io/destroy-cluster"
_CLEANUP = "hypershift.openshift.io/cleanup-cloud-resources"


def plan_destroy(run: Run, hosted: Hosted) -> Plan:
    azure = Resources(run)
    if live := hosted.find():
        return _Destroy(run, hosted, azure, live).plan()
    # A creation that was interrupted leaves its Secrets.
    infra_id = Naming.of(run.options(ResourceOptions), azure.subscription).infra_id
    used = any(each["spec"].get("infraID") == infra_id for each in all_hosted_clusters(hosted.kube, hosted.namespace))
    jobs = [] if used else _secrets(hosted, infra_id)
    result = {"exists": False, "infra_id": infra_id}

    def apply() -> Json:
        run.waiter().finish({"Secrets": carry_out(run, jobs)})
        return result

    return Plan([], changes_of(jobs), result, apply)


class _Destroy:
    def __init__(self, run: Run, hosted: Hosted, azure: Resources, live: Json) -> None:
        self._run, self._hosted, self._azure, self._live = run, hosted, azure, live
        self._cluster, self._clusters = AzureCluster.of(live), HOSTED_CLUSTERS.within(hosted.namespace)

    def plan(self) -> Plan:
        run, cluster, hosted = self._run, self._cluster, self._hosted
        naming = Naming(cluster.group.subscription, cluster.name, cluster.infra_id)
        teardown = Teardown(run, self._azure, naming, cluster.operator_zones)
        groups = list(dict.fromkeys([cluster.group, cluster.vnet.scope, cluster.security_group.scope]))
        services = list(filter(None, (dig(each, "status", "privateLinkServiceID") for each in hosted.link_services())))
        dns = teardown.dns_groups(cluster.public_zone)
        teardown.infrastructure(groups, dns, hosted.kube, map(ids.ResourceId.of, services))
        links, secrets = self._foreign_links(), _secrets(hosted, cluster.infra_id)
        holds = [f"nodepool {name_of(pool)}" for pool in hosted.pools()]
        holds += [f"Private Link service {each.rpartition('/')[2]}" for each in services]
        before = {"infra_id": cluster.infra_id, "holds": holds}
        change = Change("delete", KIND, str(hosted), before, None)
        result = {"exists": False, "infra_id": cluster.infra_id}

        def apply() -> Json:
            waiter = run.waiter()
            waiter.finish({"DNS links": carry_out(run, links)})
            self._delete()
            run.record_change(change)
            try:
                waiter.finish({hosted.name: self._operators_done()})
            except RunbookError as error:
                raise self._explained(error) if error.code == "timeout" else error from None
            waiter.finish({"Azure": carry_out(run, teardown.jobs + secrets)})
            hosted.kube.update(self._clusters, hosted.name, self._released)
            return result

        rights = (Right(verb, self._clusters) for verb in ("patch", "delete"))
        checks = [
            *self._same_infra(),
            unique(hosted, cluster.infra_id, cluster.group),
            rights_check(DELETE_RIGHTS, hosted.kube, "delete the cluster", rights),
            *teardown.checks,
        ]
        changes = [*changes_of(links), change, *changes_of(teardown.jobs + secrets)]
        return Plan(checks, changes, result, apply, {Effect.CONTAINER_DELETED: teardown.guard})

    def _same_infra(self) -> list[Check]:
        given, own = (self._run.options(ResourceOptions)["infra_id"] or "").strip().lower(), self._cluster.infra_id
        if given in ("", own):
            return []
        return [
            IMMUTABLE.failed(
                f"{self._hosted} has the infra ID {own}, not {given}.", "Check that it is the cluster that you mean."
            )
        ]

    def _foreign_links(self) -> list[Job]:
        """The operator removes only its own links, and then fails for ever to delete a zone that has others."""
        links = [link for zone in self._cluster.operator_zones for link in self._azure.within(zone, ids.ZONE_LINK)]
        made = ("private-router-", "oauth-openshift-")
        return [
            unlink(self._azure, link)
            for link in links
            if not (link["name"].startswith(made) and linked_vnet(link) == self._cluster.vnet)
        ]

    def _delete(self) -> None:
        def marked(live: Json) -> Json | None:
            metadata = live["metadata"]
            if metadata["uid"] != self._live["metadata"]["uid"]:
                raise RunbookError(
                    f"{self._hosted} was made anew meanwhile", "Run again to plan afresh.", code="conflict"
                )
            if metadata.get("deletionTimestamp"):
                return None
            finalizers = list(dict.fromkeys([*metadata.get("finalizers", []), FINALIZER]))
            return {"metadata": {"annotations": {_CLEANUP: "true"}, "finalizers": finalizers}}

        kube, name = self._hosted.kube, self._hosted.name
        if kube.update(self._clusters, name, marked):
            kube.converge(self._clusters, name, lambda _: None)

    def _operators_done(self) -> Waiting[str]:
        view = View(self._hosted.kube, follow=True)
        served = self._hosted.kube.serves(LINK_SERVICES)

        def pending() -> str | None:
            found = view.get(self._clusters, self._hosted.name)
            if not (others := [each for each in dig(found, "metadata", "finalizers") or [] if each != FINALIZER]):
                return None
            if pools := self._hosted.own(view.items(NODE_POOLS.within(self._hosted.namespace))):
                return f"the operator is removing the nodes of {listing(map(name_of, pools))}"
            if served and view.items(LINK_SERVICES.within(self._hosted.control_plane)):
                return "the operators are removing the DNS zones and the Private Link"
            return f"the operator is removing the control plane (finalizer {listing(others)})"

        yield from until(pending)
        return "the operators are done"

    def _explained(self, error: RunbookError) -> RunbookError:
        remedy = "Its identities and resource groups were kept, as the operators need them. Run again to resume"
        if links := changes_of(self._foreign_links()):
            remedy += f", which also deletes the link {listing(change.name for change in links)} that blocks them"
        return RunbookError(
            error.cause, f"{remedy}. Do not remove the finalizers: that leaves resources in Azure.", code="timeout"
        )

    @staticmethod
    def _released(live: Json) -> Json | None:
        finalizers = live["metadata"].get("finalizers", [])
        return (
            {"metadata": {"finalizers": [each for each in finalizers if each != FINALIZER]}}
            if FINALIZER in finalizers
            else None
        )


def _secrets(hosted: Hosted, infra_id: str) -> list[Job]:
    secrets = SECRETS.within(hosted.namespace)
    found = hosted.kube.items(secrets, labelSelector=f"{INFRA_LABEL}={infra_id},{SAFE_LABEL}=true")
    return [
        Job(
            Change("delete", "Secret", f"{hosted.namespace}/{name}", {"infra_id": infra_id}, None),
            partial(hosted.kube.converge, secrets, name, lambda _: None),
        )
        for name in map(name_of, found)
    ]

# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `aro_hcp_cluster`."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import partial

from .._azure.builder import read_tags
from .._azure.tags import TAG, tags_for
from .._clients.azure import Operation
from .._clients.azure_ids import ResourceId
from .._clients.azure_resources import state_of
from .._clusters.access import connect
from .._core.checks import Check, Rule
from .._core.claims import claim
from .._core.dicts import Json, dig, present
from .._core.errors import InputError, RunbookError
from .._core.plan import Change, Effect, Kind, Plan
from .._core.run import PROVIDER_ID, Run
from .._core.text import listing, show
from .._core.versions import Version
from .._core.wait import Polled, Waiting, until, when_free
from .._providers.aro_hcp.provider import AroHcp
from .._providers.rules import CLUSTER_STATE, IMMUTABLE, POD_CHECKS
from . import follow, preflight
from . import settings as fields
from .cluster_removal import plan_removal
from .external_auth import ExternalAuth
from .layout import Layout
from .place import Place, PlaceOptions
from .secrets import Secrets

ONE_AUTH = Rule("aro_external_auth", "An ARO HCP cluster has no external auth of another name. It can have only one.")
API_REACHABLE = Rule("aro_api_access", "The change does not narrow the addresses from which the cluster's API answers.")
# It has the last value of revoke_credentials that was carried out.
REVOKED_TAG = "runbook-openshift-revoked"
_FIRST_ROTATION = Version.of("4.22")


class AroHcpClusterOptions(PlaceOptions):
    infra: Json | None
    external_auth: Json | None
    revoke_credentials: str | None


def plan_cluster(run: Run) -> Plan:
    place = Place.of(run)
    run.works_on(PROVIDER_ID, f"ARO HCP cluster {place.cluster.name}", lambda: str(place.cluster))
    provider = AroHcp(run, place.group.group)
    if follow.is_created(place.live) and run.given_options(["cluster_id"]):
        # So that the runner can compare the cluster's own ID.
        connect(run, provider)
    if run.options(AroHcpClusterOptions)["state"] == "absent":
        return plan_removal(run, place)
    return _Cluster(run, place, provider).plan()


class _Cluster:
    def __init__(self, run: Run, place: Place, provider: AroHcp) -> None:
        self._run, self._place, self._live = run, place, place.live
        self._options = options = run.options(AroHcpClusterOptions)
        self._settings = fields.read_settings(run.given_options(fields.SETTING_OPTIONS))
        self._layout = Layout.parse(options["infra"]) if options["infra"] else None
        if options["infra"] and self._layout:
            self._settings |= fields.infra_settings(options["infra"], self._layout)
        self._tags = read_tags(options["tags"])
        if {TAG, REVOKED_TAG} & {name.lower() for name in self._tags}:
            raise InputError(f"tags cannot have {TAG} or {REVOKED_TAG}", "The module sets them itself.")
        self._revocation = (options["revoke_credentials"] or "").strip()[:256]
        self._is_created = follow.is_created(place.live)
        existing = place.api.external_auths(*place.address) if self._is_created and options["external_auth"] else []
        self._auth = ExternalAuth(options["external_auth"], existing) if options["external_auth"] else None
        self._secrets = Secrets(run, provider, self._auth, is_ready=self._is_created)
        self._checks: list[Check] = []
        self._body: Json = {}

    def plan(self) -> Plan:
        place = self._place
        own = self._plan_update(self._live) if self._live else self._plan_creation()
        if self._auth and self._auth.rivals:
            summary = f"The cluster has the external auth {listing(self._auth.rivals)}, and can have only one."
            self._checks.append(ONE_AUTH.failed(summary, "Give that as external_auth.name."))
        changes = [own, self._auth and self._auth.change(), *self._secrets.changes, self._revoking()]

        def apply() -> Json:
            self._run.waiter().finish({place.cluster.name: self._carry_out(own)})
            return self._described(place.read() or {}, exists=True)

        document = self._live or {"id": str(place.cluster), "name": place.cluster.name, **self._body}
        result = self._described(document, exists=bool(self._live)) | self._forecast(document)
        checks = self._checks + self._secrets.checks
        return Plan(checks, [each for each in changes if each], result, apply, {Effect.NODES_GO: _mirrors_guard})

    def _plan_creation(self) -> Change:
        place, infra = self._place, self._options["infra"]
        missing = [name for name in ("location", "version") if name not in self._settings] + (
            [] if infra else ["infra"]
        )
        if missing or not (infra and self._layout):
            remedy = "Give that. The module aro_hcp_infra returns infra."
            raise InputError(
                f"There is no cluster {place.cluster.short}, and a new one needs {listing(missing)}", remedy
            )
        # The service would make up a name, which no plan could show.
        suffix = hashlib.sha256(str(place.cluster).lower().encode()).hexdigest()[:6]
        defaults = fields.read_settings({"machine_cidr": infra["machine_cidr"]}) | {
            "managed_resource_group": f"{place.cluster.name}-managed-{suffix}",
            "key_version": infra["key_version"],
        }
        self._settings = settings = fields.DEFAULTS | defaults | self._settings
        self._checks += preflight.creation_checks(self._run, place, self._layout, settings)
        tags = self._tags | tags_for(place.owner) | present({REVOKED_TAG: self._revocation or None})
        self._body = fields.creation_body(settings, self._layout, tags)
        shown = (
            {"version": settings["version"], "location": settings["location"]}
            | settings
            | present({"tags": self._tags or None})
        )
        return Change("create", Kind.ARO_CLUSTER, place.cluster.short, None, shown)

    def _plan_update(self, live: Json) -> Change | None:
        differing = fields.differences(live, self._settings)
        self._checks += [*self._state_checks(live), self._immutable_check(live, differing)]
        after = {name: value for name, value in differing.items() if name in fields.MUTABLE}
        before = {name: fields.current(live, name) for name in after}
        if after.get("authorized_cidrs"):
            summary = f"Only {listing(after['authorized_cidrs'])} will reach the cluster's API."
            remedy = "Check that this machine is among them. This module can change the list from anywhere."
            self._checks.append(API_REACHABLE.warned(summary, remedy))
        self._body = {"properties": fields.properties_of(after)}
        old_tags = live.get("tags") or {}
        if tags := {name: value for name, value in self._tags.items() if old_tags.get(name) != value}:
            before["tags"], after["tags"] = {name: old_tags.get(name) for name in tags}, tags
            self._body["tags"] = old_tags | tags
        return Change("update", Kind.ARO_CLUSTER, self._place.cluster.short, before, after) if after else None

    def _state_checks(self, live: Json) -> Iterator[Check]:
        name, state = self._place.cluster.name, state_of(live)
        if state == "Deleting":
            yield CLUSTER_STATE.failed(f"Cluster {name} is being deleted.", "Finish that with state absent.")
        elif state in ("Failed", "Canceled") and not self._is_created:
            error = _failed_creation(name)
            yield CLUSTER_STATE.failed(error.cause, error.remedy)
        elif state in ("Failed", "Canceled"):
            remedy = "Read its error in Azure's activity log. A cluster whose creation has failed must be deleted."
            yield CLUSTER_STATE.warned(f"The last operation on cluster {name} failed.", remedy)

    def _immutable_check(self, live: Json, differing: Json) -> Check:
        """A cluster that has been upgraded since is ahead of `version`, and that is no fault."""
        running = Version.of(fields.current(live, "version"))
        if Version.of(differing.get("version")) > running:
            return IMMUTABLE.failed(
                f"The cluster runs {running.series}, and this module does not upgrade it to {differing['version']}.",
                "Upgrade it with cluster_upgrade (in playbooks: upgrade, with cluster_upgrade_version).",
            )
        if "key_version" in differing and running < _FIRST_ROTATION:
            summary = f"ARO HCP takes a new key_version only from {_FIRST_ROTATION.series} on."
            return IMMUTABLE.failed(summary, "Upgrade the cluster first.")
        fixed = [name for name in differing if name not in (*fields.MUTABLE, "version")]
        if faults := [f"{name} is {show(fields.current(live, name))}, not {show(differing[name])}" for name in fixed]:
            return IMMUTABLE.failed(
                f"These cannot be changed once a cluster exists: {'; '.join(faults)}.",
                "Give the values that it has, or create a new cluster and move the workloads.",
                fields=fixed,
            )
        return IMMUTABLE.passed("The task asks for nothing that would need a new cluster.")

    def _revoking(self) -> Change | None:
        if self._live and self._revocation not in ("", dig(self._live, "tags", REVOKED_TAG)):
            return Change("revoke", "admin credentials", self._place.cluster.short, None, {"reason": self._revocation})
        return None

    def _forecast(self, document: Json) -> Json:
        """What a plan's later steps, and the other clusters of a run, need to know of a cluster that is not there."""
        if self._is_created:
            return {}
        forecast: Json = {}
        if preflight.service_is_registered(self._run):
            finished = document | {
                "properties": document["properties"] | {"provisioningState": "Succeeded", "status": {}}
            }
            forecast["planned_cluster"] = {"cluster": finished, "nodepools": [], "registries": []}
        if layout := None if self._live else self._layout:
            managed = ResourceId(self._place.azure.subscription, self._settings["managed_resource_group"])
            taken = (layout.subnet, layout.integration_subnet, layout.security_group, managed)
            forecast["claims"] = [claim(str(self._place.cluster), str(each)) for each in taken]
        return forecast

    def _carry_out(self, own: Change | None) -> Waiting[str]:
        run, place = self._run, self._place
        operation = None
        if own and own.action == "create":
            operation = yield from when_free(self._create)
            run.record_change(own)
        if not self._live or state_of(self._live) not in follow.ENDED:
            yield from follow.settled(place, operation)
            if not self._is_created and state_of(place.read()) != "Succeeded":
                raise _failed_creation(place.cluster.name)
        if own and own.action == "update":
            yield from follow.request(
                run, own, partial(place.api.update_cluster, *place.address, self._body), "Updating"
            )
        if self._auth:
            yield from self._set_auth(self._auth)
        yield from self._secrets.write()
        if revoking := self._revoking():
            yield from follow.request(run, revoking, partial(place.api.revoke_credentials, *place.address), "revoking")
            yield from follow.request(run, None, self._note_revocation, "noting the revocation")
        return "ready"

    def _create(self) -> Operation | None:
        """If the answer to a first request was lost, a second one would be an update."""
        return None if self._place.read() else self._place.api.create_cluster(*self._place.address, self._body)

    def _set_auth(self, auth: ExternalAuth) -> Waiting[None]:
        place = self._place

        def pending() -> str | None:
            states = [state_of(each) for each in place.api.external_auths(*place.address)]
            if "Failed" in states:
                raise RunbookError(f"External auth {auth.name} has failed", "Run again, which repeats the request.")
            return (
                None if set(states) <= {"Succeeded", "AwaitingSecret"} else f"external auth {auth.name} is {states[0]}"
            )

        operation = None
        if change := auth.change():
            send = partial(place.api.put_external_auth, *place.address, auth.name, {"properties": auth.properties})
            operation = yield from when_free(send)
            self._run.record_change(change)
        if operation or state_of(auth.live) != "Succeeded":
            # The operation raises with the reason for a failure, and does not end while the service awaits the secret.
            yield from until(Polled(lambda: None if operation and operation.finished() else pending()))

    def _note_revocation(self) -> Operation:
        tags = dig(self._place.read(), "tags") or {}
        return self._place.api.update_cluster(*self._place.address, {"tags": tags | {REVOKED_TAG: self._revocation}})

    def _described(self, document: Json, *, exists: bool) -> Json:
        place = self._place
        pools = place.api.pools(*place.address) if follow.is_created(document) else []
        return {
            "exists": exists,
            "id": str(place.cluster),
            "resource_group": place.group.group,
            "managed_resource_group": dig(document, "properties", "platform", "managedResourceGroup"),
            "api_url": dig(document, "properties", "api", "url"),
            "console_url": dig(document, "properties", "console", "url"),
            "nodepool_names": sorted(pool["name"] for pool in pools),
        }


def _failed_creation(name: str) -> RunbookError:
    return RunbookError(
        f"The creation of cluster {name} has failed, and ARO HCP does not repeat one",
        "Read its error in Azure's activity log. Then delete the cluster with state absent, and create it again.",
        code="operation_failed",
    )


def _mirrors_guard(_changes: list[Change]) -> list[Check]:
    return [
        POD_CHECKS.unknown(
            "A change of image_digest_mirrors replaces every node, and this task does not look at the pods.",
            f"Check the cluster with node_drain in check mode, and then put {POD_CHECKS.id} in skip_checks.",
        )
    ]

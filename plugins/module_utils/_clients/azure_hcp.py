# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The ARO HCP resource provider."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .._core.dicts import Json, present
from .._core.errors import InputError, needs
from .azure import Azure, Operation


class HcpApi:
    def __init__(self, azure: Azure) -> None:
        with needs("azure-mgmt-redhatopenshifthcp"):
            from azure.mgmt.redhatopenshifthcp import RedHatOpenShiftHcpMgmtClient

        self._azure = azure
        version = present({"api_version": azure.settings.get("aro_api_version")})
        self._client = azure.client(RedHatOpenShiftHcpMgmtClient, **version)
        self._clusters, self._pools = self._client.hcp_open_shift_clusters, self._client.node_pools

    def clusters(self, group: str | None) -> list[Json]:
        if group:
            return self._azure.read_all(f"list the clusters in {group}", self._clusters.list_by_resource_group, group)
        return self._azure.read_all("list the subscription's clusters", self._clusters.list_by_subscription)

    def cluster(self, group: str, name: str) -> Json | None:
        return self._azure.read(f"read cluster {name}", self._clusters.get, group, name)

    def create_cluster(self, group: str, name: str, body: Json) -> Operation:
        operation = self._azure.begin(
            f"create cluster {name}", self._clusters.begin_create_or_update, group, name, body
        )
        return replace(operation, advice="The service does not repeat a creation: delete the cluster first.")

    def delete_cluster(self, group: str, name: str) -> Operation:
        return self._azure.begin(f"delete cluster {name}", self._clusters.begin_delete, group, name)

    def revoke_credentials(self, group: str, name: str) -> Operation:
        doing = f"revoke the admin credentials of {name}"
        return self._azure.begin(doing, self._clusters.begin_revoke_credentials, group, name)

    def put_external_auth(self, group: str, cluster: str, name: str, body: Json) -> Operation:
        start = self._client.external_auths.begin_create_or_update
        return self._azure.begin(f"write external auth {name}", start, group, cluster, name, body)

    def update_cluster(self, group: str, name: str, patch: Json) -> Operation:
        return self._azure.begin(f"update cluster {name}", self._clusters.begin_update, group, name, patch)

    def external_auths(self, group: str, cluster: str) -> list[Json]:
        pages = self._client.external_auths.list_by_parent
        return self._azure.read_all(f"list the external auths of {cluster}", pages, group, cluster)

    def versions(self, location: str) -> list[Json]:
        doing = f"list the OpenShift versions in {location}"
        return self._azure.read_all(doing, self._client.hcp_open_shift_versions.list, location)

    def request_admin_credential(self, group: str, cluster: str, signing_request: str) -> Operation:
        start, body = self._clusters.begin_request_admin_credential, {"certificateSigningRequest": signing_request}
        try:
            return self._azure.begin(f"issue an admin credential for {cluster}", start, group, cluster, body)
        except ValueError as error:
            # The SDK refuses this call for an API version that is older, or that it does not know.
            remedy = "For this task, leave aro_api_version out or give 2026-09-01-preview."
            raise InputError(f"No admin credential can be requested: {error}", remedy) from None

    def pools(self, group: str, cluster: str) -> list[Json]:
        return self._azure.read_all(f"list the node pools of {cluster}", self._pools.list_by_parent, group, cluster)

    def create_pool(self, group: str, cluster: str, name: str, body: Json) -> Operation:
        start = self._pools.begin_create_or_update
        return self._begin(f"create node pool {name}", start, group, cluster, name, body)

    def update_pool(self, group: str, cluster: str, name: str, patch: Json) -> Operation:
        start = self._pools.begin_update
        return self._begin(f"update node pool {name}", start, group, cluster, name, patch)

    def delete_pool(self, group: str, cluster: str, name: str) -> Operation:
        start = self._pools.begin_delete
        return self._begin(f"delete node pool {name}", start, group, cluster, name)

    def _begin(self, doing: str, start: Callable[..., Any], *arguments: Any) -> Operation:
        advice = "Run nodepool_info: health.responsible shows whether you or Red Hat must fix this."
        return replace(self._azure.begin(doing, start, *arguments), advice=advice)

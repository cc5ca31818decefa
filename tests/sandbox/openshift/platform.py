"""A ROSA cluster's operators, with the settings that it is installed with."""

from __future__ import annotations

from .. import Json
from ..kubernetes.api import Api, eventually
from . import crds, hive, storage
from .dns import DNSES, Dns
from .identity import CONFIG, Identity, create_namespaces
from .ingress import CONTROLLERS, Ingress, controller
from .monitoring import Monitoring, config_map_path
from .monitoring_config import NAMESPACES, Webhook
from .node_agents import NodeAgents
from .operator import Operator
from .registry import CONFIGS, NAMESPACE, Registry
from .residents import Residents

_REGISTRY = {"managementState": "Managed", "replicas": 2, "httpSecret": "registry-http-secret", "storage": {"s3": {}}}
_SETTINGS: dict[str, Json] = {
    CONTROLLERS: controller("default", {}),
    DNSES: {"apiVersion": "operator.openshift.io/v1", "kind": "DNS", "metadata": {"name": "default"}, "spec": {}},
    CONFIGS: {
        "apiVersion": "imageregistry.operator.openshift.io/v1",
        "kind": "Config",
        "metadata": {"name": "cluster"},
        "spec": _REGISTRY,
    },
}


class Platform:
    def __init__(self, identity: Identity) -> None:
        self._identity, self._context = identity, identity.cluster.context
        self.operators: dict[str, Operator] = {}

    def install(self, api: Api) -> None:
        self._api, context, hosted = api, self._context, self._identity.hosted
        kinds = ("ingresscontrollers.operator", "dnses.operator", "configs.imageregistry.operator")
        crds.install(api, [f"{kind}.openshift.io" for kind in kinds], context.upstream)
        agents = NodeAgents(context, api, hosted=hosted)
        create_namespaces(api, *agents.namespaces, *NAMESPACES.values(), NAMESPACE)
        create_namespaces(api, "openshift-ingress", "openshift-ingress-operator")
        Residents(self._identity.cluster, hosted=hosted, operated=True).install(api)
        storage.add_class(api)
        context.repeat(lambda: storage.provision(api))
        self.webhook = Webhook(context, api, self._identity.cluster.name)
        self._restore_settings()
        if not hosted:
            context.repeat(lambda: hive.sync(api), hive.SECONDS_BETWEEN_SYNCS * context.pace)
        operators = [agents, *(kind(context, api) for kind in (Monitoring, Ingress, Registry, Dns))]
        for operator in operators:
            operator.start()
        self.operators = {operator.name: operator for operator in operators}
        self.settle()

    def settle(self) -> None:
        """Wait until every workload has rolled out."""
        for name, operator in self.operators.items():
            eventually(operator.sync, f"the {name} operator of {self._identity.cluster.name}", pause=0.3)

    def reset(self) -> None:
        """Only the hosted cluster's: Hive does this for the other."""
        if not self.operators or not self._identity.hosted:
            return
        self.webhook.faults.clear()
        self._api.patch(f"{CONFIG}/clusterversions/version/status", {"status": self._identity.release()})
        for name in NAMESPACES:
            self._api.delete(config_map_path(name))
        self._restore_settings()
        for namespace in NAMESPACES.values():
            self._api.delete(f"/api/v1/namespaces/{namespace}/persistentvolumeclaims")
        for operator in self.operators.values():
            operator.resume()

    def _restore_settings(self) -> None:
        for collection, body in _SETTINGS.items():
            self._api.create(collection, body)
            for found in self._api.items(collection):
                path = f"{collection}/{found['metadata']['name']}"
                if found["metadata"]["name"] == body["metadata"]["name"]:
                    metadata = {key: found["metadata"][key] for key in ("name", "resourceVersion")}
                    self._api.request("PUT", path, {**body, "metadata": {**metadata, "managedFields": [{}]}})
                else:
                    self._api.delete(path)
        if not self._identity.hosted:
            hive.sync(self._api)

"""What Red Hat adds to a ROSA cluster: the rules of its admission webhooks, and its two groups of administrators."""

from __future__ import annotations

from collections.abc import Iterator

from .. import Json
from ..kubernetes.api import Api
from ..kubernetes.control_plane import OWN_USER

ADMISSION = "/apis/admissionregistration.k8s.io/v1"
RBAC = "/apis/rbac.authorization.k8s.io/v1"

_ROLE = "node-role.kubernetes.io"
_IMAGE_TYPE = "api.openshift.com/image-type"
_USER = "request.userInfo.username"
# The webhooks let service accounts through, and stop a person even if that is a cluster-admin.
_PERSON = f"!{_USER}.startsWith('system:') && !{_USER}.startsWith('kube:') && {_USER} != '{OWN_USER}'"
_MANAGED = "Prevented from accessing Red Hat managed resources."
_READ = ["get", "list", "watch"]


def install(api: Api, *, hosted: bool) -> None:
    for name, rule, validations in _policies(hosted=hosted):
        spec = {
            "matchConstraints": {"resourceRules": [{"apiVersions": ["*"], "operations": ["*"], **rule}]},
            "matchConditions": [{"name": "person", "expression": _PERSON}],
            "validations": [
                {"expression": allowed, "message": message, "reason": "Forbidden"}
                for message, allowed in validations.items()
            ],
        }
        metadata, binding = {"name": name}, {"policyName": name, "validationActions": ["Deny"]}
        api.create(f"{ADMISSION}/validatingadmissionpolicies", {"metadata": metadata, "spec": spec})
        api.create(f"{ADMISSION}/validatingadmissionpolicybindings", {"metadata": metadata, "spec": binding})
    api.create(f"{RBAC}/clusterroles", {"metadata": {"name": "dedicated-admins-cluster"}, "rules": _dedicated_admins()})
    for group, role in (
        ("cluster-admins", "cluster-admin"),
        ("dedicated-admins", "dedicated-admins-cluster"),
        ("dedicated-admins", "view"),
    ):
        grant = {"roleRef": {"kind": "ClusterRole", "name": role}, "subjects": [{"kind": "Group", "name": group}]}
        api.create(f"{RBAC}/clusterrolebindings", {"metadata": {"name": f"{group}-{role}"}, **grant})


def _policies(*, hosted: bool) -> Iterator[tuple[str, Json, dict[str, str]]]:
    """Each with what it covers, and for each refusal the condition under which it is not given."""
    settings = ["clusterversions", "clusterversions/status", "schedulers", "apiservers", "proxies"]
    yield "managed-settings", _covering("config.openshift.io", *settings), {_MANAGED: "false"}
    yield "managed-machines", _covering("machine.openshift.io", "*/*"), {_MANAGED: "false"}
    ca_bundle = _covering("", "configmaps") | {"resourceNames": ["user-ca-bundle"]}
    yield "managed-ca-bundle", ca_bundle, {_MANAGED: "request.namespace != 'openshift-config'"}
    if hosted:
        unchanged = f"object.metadata.?labels[?'{_IMAGE_TYPE}'] == oldObject.metadata.?labels[?'{_IMAGE_TYPE}']"
        updates = _covering("", "nodes") | {"operations": ["UPDATE"]}
        yield "node-image-type", updates, {f"Modification of node label {_IMAGE_TYPE} is not allowed": unchanged}
        return
    nodes = {"Prevented from deleting nodes.": "request.operation != 'DELETE'"}
    for role in ("infra", "control-plane", "master"):
        nodes[f"Prevented from modifying Red Hat managed {role} nodes."] = (
            f"object == null || !object.metadata.?labels[?'{_ROLE}/{role}'].hasValue()"
        )
    yield "node-validation-osd", _covering("", "nodes", "nodes/status"), nodes
    routers = _covering("operator.openshift.io", "ingresscontrollers") | {"operations": ["CREATE", "UPDATE"]}
    tolerations = "object.?spec.?nodePlacement.?tolerations.orValue([])"
    off_masters = f"!{tolerations}.exists(each, each.?key.orValue('').contains('{_ROLE}/master'))"
    yield "ingresscontroller-validation", routers, {"Routers may not tolerate master nodes.": off_masters}


def _covering(group: str, *resources: str) -> Json:
    return {"apiGroups": [group], "resources": list(resources)}


def _dedicated_admins() -> list[Json]:
    """They read nearly everything but Secrets. Of the platform's settings that we edit they may change only DNS."""
    groups = ["config", "operator", "imageregistry.operator"]
    return [
        {"apiGroups": [f"{group}.openshift.io" for group in groups], "resources": ["*"], "verbs": _READ},
        _covering("", "nodes", "persistentvolumes") | {"verbs": _READ},
        _covering("storage.k8s.io", "storageclasses", "volumeattachments") | {"verbs": _READ},
        _covering("machine.openshift.io", "machines", "machinesets") | {"verbs": _READ},
        _covering("certificates.k8s.io", "certificatesigningrequests") | {"verbs": _READ},
        _covering("coordination.k8s.io", "leases") | {"verbs": ["get"]},
        _covering("operator.openshift.io", "dnses") | {"resourceNames": ["default"], "verbs": ["patch", "update"]},
    ]

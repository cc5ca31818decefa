"""Each changing workflow, as calls of `do`. It begins in a world that was just reset. `use` gives a fixture."""

from functools import partial
from pathlib import Path

from sandbox.hypershift.management import HUB
from sandbox.hypershift.objects import API
from sandbox.kubernetes.machines import NODES
from sandbox.openshift.dns import DNSES
from sandbox.openshift.ingress import CONTROLLERS
from sandbox.openshift.monitoring import config_map_path
from sandbox.openshift.monitoring_config import PLATFORM, USER
from sandbox.openshift.registry import CONFIGS as REGISTRY
from sandbox.openshift.sandboxed import CLASSES, CONFIGS, NAMESPACE, OLM
from workloads import Apps

RECORDS = "/api/v1/namespaces/kube-system/configmaps"
PATIENT = {"wait_timeout": 240}


def nodes(api):
    """Their marks, without their names."""

    def marks(node):
        labels = {
            key: value
            for key, value in node["metadata"]["labels"].items()
            if "hostname" not in key and "/zone" not in key
        }
        taints = [each for each in node["spec"].get("taints", []) if "not-ready" not in each["key"]]
        notes = {key: value for key, value in node["metadata"].get("annotations", {}).items() if "runbook" in key}
        return [labels, notes, taints, node["spec"].get("unschedulable"), node["status"]["nodeInfo"]["kubeletVersion"]]

    return sorted(map(marks, api.items(NODES)), key=str)


def names(api, *paths):
    return [sorted(each["metadata"]["name"] for each in api.get(path).get("items", [])) for path in paths]


def records(api):
    return {
        each["metadata"]["name"]: each["data"] for each in api.items(RECORDS) if "runbook" in each["metadata"]["name"]
    }


def aro_pools(use, do):
    aro = use("aro")
    apps, marks = Apps(aro.lab.inside.api), {"labels": [{"key": "old", "value": "1"}]}
    apps.clear()
    aro.aro.seed_pool(aro.lab, "canary", "Standard_D4s_v5", "4.21.3", replicas=1, **marks)
    aro.aro.seed_pool(aro.lab, "spare", "Standard_D4s_v5", "4.21.3").tags["runbook-openshift-owner"] = "me"
    apps.api.patch(
        f"{NODES}/{aro.lab.pools['canary'].group.machines[0].name}", {"metadata": {"labels": {"by-hand": "1"}}}
    )
    apps.deploy(min_available=2)
    do.watch(
        lambda: [
            {name: [pool.properties, pool.tags] for name, pool in aro.lab.pools.items()},
            nodes(apps.api),
            records(apps.api),
        ]
    )
    converge = partial(do, use("module"), "nodepool_set", soak_seconds=0, owner="me", **PATIENT)
    heir = {"name": "large", "replaces": "workers", "instance_type": "Standard_D8s_v5"}
    with apps.watching() as serving:
        converge(
            pools=[{"name": "canary", "labels": {"new": "1"}, "taints": [{"key": "t", "effect": "PreferNoSchedule"}]}]
        )
        converge(pools=[{"name": "canary", "version": "latest_patch"}, heir], prune=True)
    assert min(serving) >= 2
    apps.clear()


def aro_kata(use, do):
    aro, module = use("aro"), use("module")
    api = aro.lab.inside.api
    lists = (CLASSES, CONFIGS, f"{OLM}/subscriptions", f"{OLM}/clusterserviceversions", "/api/v1/namespaces")
    do.watch(
        lambda: [
            nodes(api),
            names(api, *lists),
            "kata-probe" in str(names(api, f"/api/v1/namespaces/{NAMESPACE}/pods")),
        ]
    )
    do(module, "nodepool", name="workers", kata=True, **PATIENT)
    do(module, "sandboxed_containers", pull_secret=aro.sandboxed.pull_secret_file, **PATIENT)
    do(module, "sandboxed_containers", state="absent", **PATIENT)


def aro_kubeconfig(use, do):
    folder = use("tmp_path") / "kube"
    (folder / "admin").unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)
    do.watch(lambda: {path.name: oct(path.stat().st_mode) for path in folder.iterdir()})
    do(use("module"), "cluster_kubeconfig", dest=folder / "admin", **PATIENT)


def rosa_infra(use, do):
    hcp, module = use("hcp"), use("module")
    hcp.platform.settle()
    paths = (
        config_map_path(PLATFORM),
        config_map_path(USER),
        f"{CONTROLLERS}/default",
        f"{REGISTRY}/cluster",
        f"{DNSES}/default",
    )

    def settings():
        found = map(hcp.api.get, paths)
        return [[each.get("data"), each.get("spec"), each.get("metadata", {}).get("annotations")] for each in found]

    do.watch(lambda: [settings(), {name: pool.document for name, pool in hcp.rosa.hcp.pools.items()}])
    infra, before = "node-role.kubernetes.io/infra", settings()
    pool = {"name": "infra", "instance_type": "m5.xlarge", "zone": "a", "replicas": 2, "version": "4.19.28"}
    pool |= {"labels": {infra: ""}, "taints": [{"key": infra, "effect": "NoSchedule"}]}
    converge = partial(
        do,
        module,
        "nodepool_set",
        provider="rosa",
        cluster="rosa-hcp",
        kubeconfig=hcp.kubeconfig,
        soak_seconds=0,
        **PATIENT,
    )
    converge(pools=[pool])
    converge(pools=[pool | {"version": "4.19.30"}])
    do(module, "infra_placement", kubeconfig=hcp.kubeconfig, **PATIENT)
    do(module, "infra_placement", kubeconfig=hcp.kubeconfig, state="absent", **PATIENT)
    assert settings() == before
    converge(pools=[], prune=True)


def private_cluster(use, do):
    private = use("private")
    api, secrets = private.api, "/api/v1/namespaces/clusters/secrets"
    lists = (
        secrets,
        f"{API}/hostedclusters",
        f"{API}/nodepools",
    )

    def made():
        identities = {
            key: each["properties"]["clientId"]
            for key, each in private.azure().items()
            if "clientId" in each.get("properties", {})
        }
        return identities | {each["metadata"]["name"]: each["data"] for each in api.items(secrets)}

    do.watch(
        lambda: [
            sorted(plain_ids(private.azure())),
            [[name for name in each if "runbook" in name or "hc" in name] for each in names(api, *lists)],
            records(api),
        ],
        made,
    )
    do(private, "private_link", address_prefix="10.0.9.0/24", **PATIENT)
    do(private, "hypershift_operator", **private.variables["private_link_operator"], **PATIENT)
    identities = do(private.iam, **PATIENT)["workload_identities"]
    infra = do(private.infra, workload_identities=identities, **PATIENT)["infra"]
    do(private.cluster, infra=infra, generate_ssh=True, node_pool_replicas=1, **PATIENT)
    do(private, "private_link_peer", vnets=[HUB], **PATIENT)
    pool = {"name": "extra", "instance_type": "Standard_D4s_v5", "replicas": 1}
    do(private, "nodepool", provider="hypershift", port_forward=True, **pool, **PATIENT)
    do(private, "hosted_cluster", state="absent", **PATIENT)
    do(private, "private_link", state="absent", **PATIENT)


def plain_ids(resources):
    """Each resource, and whether it is whole."""
    return [
        f"{key} {each.get('properties', {}).get('provisioningState')} {each.get('tags')}"
        for key, each in resources.items()
    ]


def onprem_nodes(use, do):
    onprem = use("onprem")
    datacenter, variables = onprem.datacenter, onprem.datacenter.host_variables()
    image, server = Path(variables["add_nodes_dest"]), onprem.datacenter.servers[0]
    hosts = {
        "hosts": [datacenter.host(1, labels={"rack": "1"})],
        "host_defaults": variables["add_nodes_defaults"],
        **PATIENT,
    }

    def files():
        return sorted(path.name for path in image.parent.glob("*") if "server" not in path.name)

    do.watch(files)
    do(onprem, "node_image", dest=image, **hosts)
    do.watch(lambda: datacenter.bmc.drive(server)["Inserted"])
    do(onprem, "node_boot", image=image, **hosts)
    do.watch(lambda: [nodes(onprem.api), server.boots, datacenter.bmc.drive(server)["Inserted"]])
    do(onprem, "node_join", **hosts)
    do(onprem, "node_boot", image=image, state="absent", **hosts)
    do.watch(lambda: sorted(path.name for path in image.parent.glob("*")))
    do(onprem, "node_image", dest=image, state="absent", **hosts)


WORKFLOWS = [aro_pools, aro_kata, aro_kubeconfig, rosa_infra, private_cluster, onprem_nodes]

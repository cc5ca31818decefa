"""Each changing workflow, as calls of `do`. It begins in a world that was just reset. `use` gives a fixture."""

import json
import shutil
from functools import partial
from pathlib import Path

import yaml

from sandbox.acm.agents import ACCOUNTS, WORKS
from sandbox.hypershift.management import HUB
from sandbox.hypershift.objects import API
from sandbox.kubernetes.machines import NODES
from sandbox.onprem.disks import system_on
from sandbox.onprem.machine_api import HOSTS, MACHINE_SETS, MACHINES, machine_api
from sandbox.openshift.cluster_version import GATES, VERSION
from sandbox.openshift.dns import DNSES
from sandbox.openshift.identity import CONFIG, MACHINE_CONFIG_POOLS
from sandbox.openshift.ingress import CONTROLLERS
from sandbox.openshift.monitoring import config_map_path
from sandbox.openshift.monitoring_config import PLATFORM, USER
from sandbox.openshift.registry import CONFIGS as REGISTRY
from sandbox.openshift.sandboxed import CLASSES, CONFIGS, NAMESPACE, OLM
from sandbox.world import support_dates
from tools.reference import ROOT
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


def rosa_access(use, do):
    hcp, folder = use("hcp"), use("tmp_path") / "access"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    accounts = hcp.rosa.access.accounts[hcp.rosa.hcp.id]

    def state():
        users = [[provider["name"], len(users)] for provider, users in accounts.providers.values()]
        files = {str(path.relative_to(folder)): oct(path.stat().st_mode) for path in folder.rglob("*")}
        return [users, sorted(accounts.members), files, [path.read_text() for path in folder.rglob("*.yml")]]

    do.watch(state)
    named = {"provider": "rosa", "cluster": "rosa-hcp", **PATIENT}
    issue = partial(do, use("module"), "cluster_kubeconfig", dest=folder / "admin", **named)
    issue(create_user=True)
    do(use("module"), "adopt", kubeconfig=hcp.kubeconfig, dest=folder, name="billing", **named)
    issue(state="absent")
    hcp.rosa.hcp.external_auth = True
    issue()


def hub_account(use, do):
    hub = use("world").hub
    cluster = hub.managed["factory"]
    roles = list(yaml.safe_load_all((ROOT / "examples" / "rbac" / "cluster.yml").read_bytes()))[:2]
    cluster.api.ready()

    def state():
        bound = names(cluster.api, "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings")[0]
        own = names(hub.cluster.api, ACCOUNTS.format("factory"), WORKS.format("factory"))
        return [own, [name for name in bound if "runbook-openshift" in name]]

    hub.cluster.api.ready()
    do.watch(state)
    access = partial(do, use("module"), "hub_access", hub_kubeconfig=hub.kubeconfig, hub_cluster="factory", **PATIENT)
    access(cluster_roles=roles)
    access(state="absent")


def private_cluster(use, do):
    private = use("private")
    api, secrets = private.api, "/api/v1/namespaces/clusters/secrets"
    lists = (
        secrets,
        f"{API}/hostedclusters",
        f"{API}/nodepools",
    )

    def made():
        return client_ids(private.azure()) | {each["metadata"]["name"]: each["data"] for each in api.items(secrets)}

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
    do(private, "private_link_peer", vnets=[HUB], create_peering=True, **PATIENT)
    pool = {"name": "extra", "instance_type": "Standard_D4s_v5", "replicas": 1}
    do(private, "nodepool", provider="hypershift", port_forward=True, **pool, **PATIENT)
    do(private, "hosted_cluster", state="absent", **PATIENT)
    do(private, "private_link", state="absent", **PATIENT)


def private_surroundings(use, do):
    private, module, key = use("private"), use("module"), use("tmp_path") / "key.pem"
    key.unlink(missing_ok=True)
    if not private.api.get(f"{CONFIG}/authentications/cluster"):
        use("workload_identity")()
        use("workload_identity")()
    private.prepare()
    blobs = private.management.storage.blobs

    def keys():
        stored = private.management.storage.blobs.get("payments/payments/openid/v1/jwks") if key.exists() else None
        return stored and len(json.loads(stored[0])["keys"])

    blobs.clear()
    do.watch(
        lambda: [sorted(plain_ids(private.azure())), keys()], lambda: {"key": key.read_text()} if key.exists() else {}
    )
    issuer = partial(do, module, "oidc_issuer", name="payments", location="eastus2", signing_key=key, **PATIENT)
    identity = partial(do, module, "hypershift_operator_identity", management_kubeconfig=private.kubeconfig, **PATIENT)
    issuer()
    identity(nat_subnet_id=private.nat)
    identity(state="absent")
    issuer(state="absent")


def new_aro(use, do):
    steps, secret = use("new_aro"), use("aro").sandboxed.pull_secret_file
    auth = {"issuer_url": "https://login.example", "console_client_id": "app", "console_client_secret": "s3cret-42"}

    def cluster():
        live = steps.live
        return live and [live.state, live.tags, live.external_auths, names(live.inside.api, *secrets)]

    secrets = [
        f"/api/v1/namespaces/{name}/secrets?fieldSelector=metadata.name!=global-pull-secret"
        for name in ("kube-system", "openshift-config")
    ]
    do.watch(lambda: [sorted(plain_ids(steps.azure())), cluster()], lambda: client_ids(steps.azure()))
    infra = do(steps.infra, vault_visibility="Private", **PATIENT)["infra"]
    do(steps.create, infra=infra, pull_secret=secret, external_auth=auth, **PATIENT)
    do(steps.cluster, max_nodes_total=9, revoke_credentials="INC-1", **PATIENT)
    do(steps.cluster, state="absent", **PATIENT)
    do(steps.infra, state="absent", **PATIENT)


def client_ids(resources):
    return {
        key: each["properties"]["clientId"]
        for key, each in resources.items()
        if "clientId" in each.get("properties", {})
    }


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


def onprem_maintenance(use, do):
    onprem = use("onprem")
    apps, given = Apps(onprem.api), {"nodes": ["worker-1"], "soak_seconds": 0, **PATIENT}
    apps.clear()
    onprem.add_worker(1, rack="12")
    apps.deploy(replicas=2, nodeSelector={"rack": "12"})
    onprem.add_worker(2, rack="12")
    do.watch(lambda: [nodes(onprem.api), records(onprem.api), sorted(apps.nodes())])
    do(onprem, "node_drain", **given)
    maintenance = {"reason": "firmware", "nodes": ["worker-1", "worker-2"]}
    do(onprem, "node_drain", state="schedulable", maintenance=maintenance, **given)
    apps.clear()


def onprem_removal(use, do):
    onprem = use("onprem")
    api, apps = onprem.api, Apps(onprem.api)
    apps.clear()
    bmc = onprem.add_worker(1, rack="12")
    apps.deploy(replicas=2, nodeSelector={"rack": "12"})
    servers = {f"worker-{number}": onprem.add_worker(number, rack="12").server for number in (2, 3)}
    with machine_api(onprem.datacenter.context, api) as controllers:
        controllers.add(servers, "metal")

        def state():
            stages = {name: json.loads(data["record"]).get("stage") for name, data in records(api).items()}
            sizes = [each["spec"]["replicas"] for each in api.items(MACHINE_SETS)]
            disks = [system_on(each.disks) for each in servers.values()]
            return [nodes(api), stages, bmc.power, names(api, MACHINES, HOSTS), sizes, disks, sorted(controllers.short)]

        do.watch(state)
        do(onprem, "node_remove", nodes=["worker-1", "worker-2"], hosts=[bmc.entry], soak_seconds=0, **PATIENT)
    apps.clear()


def upgrade_standalone(use, do):
    onprem = use("onprem")
    api, operator = onprem.api, onprem.datacenter.version_operator
    api.patch(GATES, {"data": {"ack-4.20-apis": "Some APIs go."}})

    def pools():
        return [
            [each["spec"].get("paused"), each["metadata"].get("annotations")]
            for each in api.items(MACHINE_CONFIG_POOLS)
        ]

    do.watch(
        lambda: [api.get(VERSION)["spec"], pools(), nodes(api), records(api), len(operator.machine_config.restarted)]
    )
    options = {"agree_to_version_gates": ["4.21"], "soak_seconds": 0, "end_of_life": support_dates(), **PATIENT}
    do(onprem, "cluster_upgrade", version="4.21", pools="now", **options)


def upgrade_rosa(use, do):
    hcp = use("hcp")
    cluster = hcp.rosa.hcp
    hcp.platform.settle()
    do.watch(lambda: [cluster.version, {name: pool.version for name, pool in cluster.pools.items()}, records(hcp.api)])
    named = {"provider": "rosa", "cluster": "rosa-hcp", "kubeconfig": hcp.kubeconfig}
    pinned = [{"name": name, "version": "4.19.30"} for name in ("workers-1", "workers-2")]
    options = {"pools": "now", "declared_pools": pinned, "soak_seconds": 0, **PATIENT}
    do(use("module"), "cluster_upgrade", version="latest_patch", **named, **options)


WORKFLOWS = [
    aro_pools,
    aro_kata,
    aro_kubeconfig,
    rosa_infra,
    rosa_access,
    hub_account,
    private_cluster,
    private_surroundings,
    new_aro,
    onprem_nodes,
    onprem_maintenance,
    onprem_removal,
    upgrade_standalone,
    upgrade_rosa,
]

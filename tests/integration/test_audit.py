"""infra_placement_info, and its agreement with the real scheduler."""

import random
from functools import partial

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._kube_objects.fit import obstacle
from sandbox.kubernetes.api import eventually
from sandbox.openshift.identity import daemon_set
from sandbox.openshift.ingress import CONTROLLERS
from sandbox.openshift.operator import workload

INFRA = "node-role.kubernetes.io/infra"
PODS = "/api/v1/namespaces/default/pods"
APPS = "/apis/apps/v1/namespaces/default"
KEYS, VALUES = [INFRA, f"{INFRA}-storage", "dedicated"], ["", "reserved"]
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]


@pytest.fixture
def audit(module, hcp):
    return partial(module, "infra_placement_info", kubeconfig=hcp.kubeconfig)


def findings(result, rule):
    return [check for check in result["checks"] if check["id"] == rule and check["status"] != "pass"]


def pod(name, **spec):
    return {"metadata": {"name": name}, "spec": {"containers": [{"name": "x", "image": "x"}], **spec}}


def random_tolerations(chance):
    def one():
        key, operator = chance.choice([*KEYS, INFRA, ""]), chance.choice(["", "Equal", "Exists"])
        kind = (
            {"operator": "Exists"}
            if operator == "Exists" or not key
            else {"operator": operator, "value": chance.choice(VALUES)}
        )
        return {"key": key, "effect": chance.choice([*EFFECTS, "", ""]), **kind}

    return [one() for _ in range(chance.randrange(4))]


def random_affinity(chance):
    def requirement():
        operator = chance.choice(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
        values = {} if "Exist" in operator else {"values": [chance.choice("345")]}
        return {"key": chance.choice(["rank", "rank", "absent"]), "operator": operator, **values}

    terms = [
        {"matchExpressions": [requirement() for _ in range(chance.randrange(3))]} for _ in range(chance.randint(1, 2))
    ]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def test_our_verdict_is_the_real_schedulers(audit, hcp):
    chance, nodes, affine = random.Random(20261225), {}, set()
    for number in range(8):
        slots = chance.sample([(key, effect) for key in KEYS for effect in EFFECTS], chance.randint(1, 3))
        taints = [{"key": key, "value": chance.choice(VALUES), "effect": effect} for key, effect in slots]
        (name,) = hcp.add_infra("a", {"case": str(number), "rank": "4"}, taints)
        nodes[str(number)] = hcp.api.get(f"/api/v1/nodes/{name}")
        for index in range(50):
            extra = {"affinity": random_affinity(chance)} if index >= 40 else {}
            spec = {"nodeSelector": {"case": str(number)}, "tolerations": random_tolerations(chance), **extra}
            hcp.create(PODS, pod(f"case-{number}-{index}", **spec))
            affine |= {f"case-{number}-{index}"} if extra else set()

    def judged():
        pods = [each for each in hcp.api.items(PODS) if each["metadata"]["name"].startswith("case-")]
        return all("nodeName" in each["spec"] or each["status"].get("conditions") for each in pods) and pods

    pods = {each["metadata"]["name"]: each["spec"] for each in eventually(judged, "the scheduler", pause=0.5)}
    placed = {name for name, spec in pods.items() if "nodeName" in spec}
    assert len(pods) == 400
    assert 80 < len(placed) < 320
    assert {name for name, spec in pods.items() if not obstacle(spec, nodes[spec["nodeSelector"]["case"]])} == placed
    for number, node in nodes.items():
        own = {name for name in pods if name.startswith(f"case-{number}-")} - affine
        result = audit(taints=node["spec"]["taints"], list_pods=True)
        assert own - {each["name"] for each in result["pods_not_tolerating"]} == own & placed


@pytest.mark.oldest
def test_findings(audit, hcp, writes):
    taints = [{"key": INFRA, "value": "reserved", "effect": "NoSchedule"}]
    tainted, (bare,) = hcp.add_infra(taints=taints), hcp.add_infra("c", {INFRA: "true"}, [])
    for name, tolerations in {
        "script": [{"key": INFRA, "effect": "NoSchedule"}],
        "no-execute": [{"operator": "Exists", "effect": "NoExecute"}],
        "exact": [{"key": INFRA, "value": "reserved"}],
    }.items():
        hcp.create(f"{APPS}/daemonsets", daemon_set(name, tolerations))
    hcp.create(f"{APPS}/daemonsets", workload("DaemonSet", "gpu", {"app": "gpu"}, {"nodeSelector": {"gpu": "true"}}))
    greedy = {"nodeSelector": {INFRA: ""}, "tolerations": [{"operator": "Exists"}]}
    hcp.create(f"{APPS}/deployments", workload("Deployment", "greedy", {"app": "greedy"}, greedy, replicas=2))
    hcp.create(PODS, pod("ended", nodeSelector={"nowhere": "true"}) | {"status": {"phase": "Succeeded"}})
    hcp.api.patch(f"{CONTROLLERS}/default", {"spec": {"nodePlacement": {"nodeSelector": {"matchLabels": {INFRA: ""}}}}})
    hcp.platform.operators["ingress"].sync()
    eventually(lambda: hcp.api.get(f"{APPS}/deployments/greedy")["status"].get("readyReplicas") == 2, "greedy")
    eventually(lambda: hcp.api.get(f"{APPS}/daemonsets/exact")["status"]["numberReady"] == 6, "exact")

    result = audit(kubeconfig=hcp.reader("auditor", (["*"], ["*"])), list_pods=True)
    assert (result["flavor"], result["version"], result["taints"], writes()) == ("hcp", "4.19.30", taints, [])
    assert {node["name"] for node in result["infra_nodes"]} == {*tainted, bare}
    kinds = {each["name"]: each["toleration"] for each in result["daemonsets"]}
    assert [kinds[name] for name in ("multus", "ingress-canary", "exact")] == ["wildcard", "specific", "specific"]
    assert {kinds[name] for name in ("script", "no-execute", "dns-default")} == {"none"}
    needed = [{"key": INFRA, "operator": "Exists", "effect": "NoSchedule"}]
    assert [check["evidence"] for check in findings(result, "daemonset_coverage")] == [
        {"daemonset": f"default/{name}", "tolerations": needed} for name in ("no-execute", "script")
    ]
    assert findings(result, "infra_tainted")[0]["evidence"] == {"nodes": [bare]}
    assert findings(result, "user_pods_on_infra")[0]["evidence"] == {"workloads": ["default/greedy"]}
    placement = {
        check["summary"].partition(":")[0]: check["status"] for check in findings(result, "platform_placement")
    }
    assert placement == {"monitoring": "warn", "ingress/default": "fail", "registry": "warn"}
    on_infra = {(each["kind"], each["name"]): each["pods"] for each in result["workloads_on_infra"]}
    assert (on_infra["Deployment", "greedy"], on_infra["DaemonSet", "multus"]) == (2, 3)
    names = [each["name"] for each in result["pods_not_tolerating"]]
    assert "prometheus-k8s-0" in names
    assert not [name for name in names if name.startswith(("ended", "multus", "kube-apiserver-proxy", "greedy"))]


def test_before_there_are_infra_nodes_it_says_what_would_miss_them(audit, hcp):
    hcp.create(f"{APPS}/daemonsets", daemon_set("agent", []))
    result = audit()
    assert (result["infra_nodes"], result["status"]["infra_nodes"], "pods_on_infra" in result) == ([], "warn", False)
    assert [check["summary"] for check in findings(result, "daemonset_coverage")] == [
        f"DaemonSet default/agent would be kept off infra nodes by the taint {INFRA}:NoSchedule."
    ]


def test_what_may_not_be_read_is_unknown(audit, hcp):
    hcp.add_infra()
    result = audit(kubeconfig=hcp.reader("nodes-only", ([""], ["nodes"])), list_pods=True)
    assert (len(result["infra_nodes"]), result["verdict"]) == (2, "unknown")
    unread = ("flavor", "placement", "daemonsets", "workloads_not_tolerating", "pods_on_infra")
    assert [result[key] for key in unread] == [None] * 5
    assert {check["id"] for check in result["checks"] if check["status"] == "pass"} == {"infra_nodes", "infra_tainted"}


def test_classic_and_standalone(module, rosa, world):
    classic = module("infra_placement_info", kubeconfig=rosa.classic.inside.admin_kubeconfig)
    assert (classic["flavor"], classic["verdict"], len(classic["infra_nodes"])) == ("classic", "pass", 3)
    assert {(each["component"], each["owner"], each["pinned"]) for each in classic["placement"]} == {
        ("monitoring", "Hive", True),
        ("ingress", None, True),
        ("registry", None, False),
        ("dns", None, False),
    }
    standalone = module("infra_placement_info", kubeconfig=world.clusters["onprem"].admin_kubeconfig)
    assert (standalone["flavor"], standalone["verdict"]) == ("standalone", "warn")

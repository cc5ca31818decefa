"""node_join, against the real API server and its real signer."""

import base64
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography import x509

from sandbox.kubernetes.api import eventually
from sandbox.onprem.servers import CSRS, UNINITIALIZED, file_request, register
from sandbox.openshift.identity import MACHINE_CONFIG_POOLS

IP = "192.0.2.101"
ONE = {"hostname": "worker-1", "ip": IP}


def approved(api):
    return {each["metadata"]["name"] for each in api.items(CSRS) if each["status"].get("conditions")}


def issued(api, name):
    eventually(lambda: "certificate" in api.get(f"{CSRS}/{name}")["status"], f"{name} to be issued", 30)


@pytest.mark.oldest
def test_only_the_expected_requests_are_approved(onprem, writes):
    api = onprem.api

    def look(**options):
        result = onprem("node_join", hosts=[ONE], wait=False, **options)
        return {each["name"]: each["reason"] for each in result["pending_csrs"]}

    wrong = {
        file_request(api, "worker-10"): "worker-10 is not an expected host",
        file_request(api, "worker-1", user="system:node:worker-9"): "not from the node bootstrapper",
        file_request(
            api, "worker-1", usages=["digital signature", "client auth", "code signing"]
        ): "asks for the usages",
        file_request(api, "worker-1", names=[IP]): "no node of that name exists",
    }
    client = {
        "signerName": "kubernetes.io/kube-apiserver-client-kubelet",
        "usages": ["digital signature", "client auth"],
    }
    bootstrapper = "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper"
    wrong[file_request(api, "worker-1", names=["kubernetes"], user=bootstrapper, **client)] = "no alternative names"
    right = {file_request(api, "worker-1") for _ in range(3)}
    assert (look(check=True).keys(), writes()) == ({*wrong, *right}, [])
    assert all("outside csr_window_minutes" in look(csr_window_minutes=0)[name] for name in right)
    left = look()
    assert (approved(api), left.keys()) == (right, wrong.keys())
    assert all(reason in left[name] for name, reason in wrong.items())

    api.delete(CSRS)
    register(api, "worker-1", IP)
    wrong = {
        file_request(api, "worker-1"): "a node of that name exists",
        file_request(api, "worker-1", names=["worker-1", IP, "192.0.2.1"]): "it names 192.0.2.1,",
        file_request(api, "worker-1", names=["api.example.com", IP]): "it names api.example.com,",
        file_request(api, "worker-1", names=[IP], user="system:node:worker-10"): "not from that node",
    }
    left = look()
    assert (approved(api), all(reason in left[name] for name, reason in wrong.items())) == (set(), True)


def test_each_host_goes_as_far_as_it_can(onprem, writes):
    api, marks = onprem.api, {"labels": {"rack": 12}, "taints": [{"key": "own", "effect": "noschedule"}]}
    hosts = [
        ONE | marks,
        *(
            {"hostname": name, "ip": f"192.0.2.{number}"}
            for number, name in enumerate(("denied", "tainted", "silent"), 2)
        ),
    ]
    denied = api.get(f"{CSRS}/{file_request(api, 'denied')}")
    verdict = {"conditions": [{"type": "Denied", "status": "True", "message": "not today"}]}
    api.request("PUT", f"{CSRS}/{denied['metadata']['name']}/approval", denied | {"status": verdict})
    register(api, "tainted", "192.0.2.3", taints=[UNINITIALIZED])
    file_request(api, "tainted", names=["TAINTED", "192.0.2.3"])

    def arrive():
        for name in [file_request(api, "worker-1") for _ in range(3)]:
            issued(api, name)
        register(api, "worker-1", IP)
        eventually(lambda: "rack" in api.get("/api/v1/nodes/worker-1")["metadata"]["labels"], "the label", 30)
        file_request(api, "worker-1", names=["worker-1", IP])

    with ThreadPoolExecutor() as pool:
        arriving = pool.submit(arrive)
        result = onprem("node_join", hosts=hosts, monitor=False, wait_timeout=8, fails=True)
    arriving.result()
    assert [each["stage"] for each in result["hosts"]] == ["joined", "install", "cloud_provider", "install"]
    assert all(
        each in result["msg"]
        for each in ("3 of 4 hosts", "is Denied (not today)", "keeps the taint", "silent: it has not asked")
    )
    assert [bool(each["at"]) for each in result["hosts"][0]["timeline"]] == [False, True, True, True, True]
    assert api.get("/api/v1/nodes/worker-1")["spec"]["taints"] == [{"key": "own", "effect": "NoSchedule"}]

    rest = {"hosts": hosts, "except_hosts": "denied, silent", "remove_cloud_taint": True}
    assert [each["name"] for each in onprem("node_join", **rest)["changes"]] == ["tainted"]
    writes()
    assert (onprem("node_join", **rest)["changed"], writes()) == (False, [])
    assert (
        "is the name of a node at 192.0.2.101"
        in onprem("node_join", hosts=[ONE | {"ip": "192.0.2.9"}], fails=True)["msg"]
    )


@pytest.fixture
def install(onprem, world, tmp_path):
    """Builds an image for hosts and boots the first servers from it, as by hand. It returns the build's result."""

    def run(hosts, **options):
        built = onprem("node_image", hosts=hosts, dest="a.iso", **options)
        image = (tmp_path / "a.iso").read_bytes()
        for server in onprem.datacenter.servers[: len(hosts)]:
            server.boot(world.context, onprem.api, lambda start, end: image[start : end + 1])
        return built

    return run


def certified(api, node):
    """The names in each serving certificate that was issued to a node."""
    own = [each for each in api.items(CSRS) if each["spec"]["username"] == f"system:node:{node}"]
    pems = [base64.b64decode(each["status"]["certificate"]) for each in own if "certificate" in each["status"]]
    extensions = [x509.load_pem_x509_certificate(pem).extensions for pem in pems]
    return [
        {str(name.value) for name in each.get_extension_for_class(x509.SubjectAlternativeName).value}
        for each in extensions
    ]


def test_hosts_of_a_dual_stack_cluster_with_addresses_from_dhcp(onprem, install):
    onprem.datacenter.configure(onprem.api, families=(4, 6))
    automatic = {"ipv4": {"enabled": True, "dhcp": True}, "ipv6": {"enabled": True, "dhcp": True, "autoconf": True}}
    storage = {"ipv4": {"enabled": True, "address": [{"ip": "198.51.100.13", "prefix-length": 24}]}}
    cards = [{"name": "eno1", "macAddress": onprem.host(3)["mac"]}, {"name": "eno2", "macAddress": "52:54:00:aa:01:03"}]
    network = [{"name": "eno1", "type": "ethernet", **automatic}, {"name": "eno2", "type": "ethernet", **storage}]
    hosts = [
        onprem.host(1),
        onprem.host(2, ip="192.0.2.12/24", gateway="192.0.2.1", dns="192.0.2.53 2001:db8::53 192.0.2.54"),
        {"hostname": "worker-3", "interfaces": cards, "network_config": {"interfaces": network}},
    ]
    assert install(hosts)["status"]["addresses_declared"] == "warn"
    assert onprem("node_join", hosts=hosts, monitor=False, wait_timeout=60)["status"]["addresses_declared"] == "warn"
    assert [certified(onprem.api, host["hostname"]) for host in hosts] == [
        [{"worker-1", IP, "2001:db8::101"}],
        [{"worker-2", "192.0.2.12", "2001:db8::102"}],
        [{"worker-3", "192.0.2.103", "2001:db8::103"}],
    ]
    assert onprem("node_join", hosts=hosts)["changed"] is False


def test_an_address_that_a_node_only_claims(onprem):
    api = onprem.api
    onprem.datacenter.configure(api, families=(4, 6))
    register(api, "old", "192.0.2.50")
    claims = {
        "of-a-node": ({}, ["192.0.2.50"]),
        "of-a-host": ({}, ["192.0.2.3"]),
        "of-a-service": ({}, ["172.30.0.1"]),
        "loopback": ({}, ["127.0.0.1"]),
        "a-second": ({"ip": "192.0.2.3"}, ["192.0.2.3", "192.0.2.4"]),
        "two-more": ({"ip": "192.0.2.5"}, ["192.0.2.5", "2001:db8::5", "2001:db8::6"]),
        "fair": ({}, ["192.0.2.7", "2001:db8::7"]),
    }
    requests = {}
    for name, (_, ips) in claims.items():
        register(api, name, ips)
        requests[name] = file_request(api, name, names=[name, *ips])
    result = onprem("node_join", hosts=[{"hostname": name, **own} for name, (own, _) in claims.items()], fails=True)
    assert (approved(api), result["failure"]["code"]) == ({requests.pop("fair")}, "join_failed")
    reasons = {each["node"]: each["reason"] for each in result["pending_csrs"]}
    assert [name for name in requests if f"it names {claims[name][1][-1]}," not in reasons[name]] == []


def test_a_cloud_controller_adds_addresses_and_an_install_fails(onprem, install):
    api, servers = onprem.api, onprem.datacenter.servers
    onprem.datacenter.configure(api, platform="VSphere")
    servers[0].guest = [{"type": "ExternalIP", "address": "198.51.100.1"}]
    servers[1].guest = [{"type": "ExternalIP", "address": "198.51.100.2"}]
    servers[2].fails = "Failed - no space left on device"
    hosts = [onprem.host(1, ip=[IP, "198.51.100.1"]), onprem.host(2), onprem.host(3)]
    install(hosts)
    record = {"name": "runbook-openshift-boot-worker-3", "labels": {"runbook.openshift/boot": ""}}
    api.create("/api/v1/namespaces/kube-system/configmaps", {"metadata": record})

    result = onprem("node_join", hosts=hosts, fails=True)
    assert (result["failure"]["code"], [each["stage"] for each in result["hosts"]]) == (
        "join_failed",
        ["joined", "serving_csr", "install"],
    )
    assert {"worker-1", IP, "198.51.100.1"} in certified(api, "worker-1")
    assert all(each in result["msg"] for each in ("it names 198.51.100.2,", "to error (Failed - no space left"))

    again = onprem("node_join", hosts=[hosts[0], onprem.host(2, ip="192.0.2.102 198.51.100.2")])
    assert [each["name"] for each in again["changes"]] == ["worker-2"]
    assert {"worker-2", "192.0.2.102", "198.51.100.2"} in certified(api, "worker-2")


def test_a_user_who_may_only_approve_holds_a_host_to_its_ips(onprem):
    api, rbac = onprem.api, "/apis/rbac.authorization.k8s.io/v1"
    requests = ["certificatesigningrequests", "certificatesigningrequests/approval", "signers"]
    rules = [
        {"apiGroups": [""], "resources": ["nodes", "configmaps"], "verbs": ["get", "list", "watch"]},
        {"apiGroups": ["certificates.k8s.io"], "resources": requests, "verbs": ["*"]},
    ]
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "approver"},
        "subjects": [{"kind": "User", "name": "approver"}],
    }
    onprem.create(f"{rbac}/clusterroles", {"metadata": {"name": "approver"}, "rules": rules})
    onprem.create(f"{rbac}/clusterrolebindings", {"metadata": {"name": "approver"}, **binding})
    onprem.datacenter.configure(api, families=(4, 6))
    register(api, "worker-1", [IP, "2001:db8::101"])
    declared = file_request(api, "worker-1", names=["worker-1", IP])
    file_request(api, "worker-1", names=["worker-1", IP, "2001:db8::101"])
    onprem("node_join", hosts=[ONE], wait=False, kubeconfig=onprem.datacenter.cluster.kubeconfig("approver"))
    assert approved(api) == {declared}


def test_a_join_ends_when_the_node_has_settled_in_its_one_pool(onprem, writes):
    operator, role = onprem.datacenter.version_operator.machine_config, "node-role.kubernetes.io"
    for name in ("infra", "gpu"):
        spec = {"nodeSelector": {"matchLabels": {f"{role}/{name}": ""}}}
        kind = {"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool"}
        onprem.api.create(MACHINE_CONFIG_POOLS, kind | {"metadata": {"name": name}, "spec": spec})
    onprem.add_worker(1)
    host = {"hostname": "worker-1", "ip": "192.0.2.101", "labels": {f"{role}/infra": "", f"{role}/gpu": ""}}
    refused = onprem("node_join", hosts=[host], fails=True)
    assert (refused["status"]["one_machine_config_pool"], writes()) == ("fail", [])

    del host["labels"][f"{role}/gpu"]
    onprem.api.patch(f"{MACHINE_CONFIG_POOLS}/infra", {"spec": {"paused": True}})
    assert onprem("node_join", hosts=[host], check=True)["status"]["machine_config_pool_running"] == "warn"
    onprem.api.patch(f"{MACHINE_CONFIG_POOLS}/infra", {"spec": {"paused": False}})
    file_request(onprem.api, "worker-1", names=["worker-1", "192.0.2.101"])
    operator.degraded_pool = "infra"
    failed = onprem("node_join", hosts=[host], fails=True)
    assert "its machine configuration is Degraded (failed to pull the image: no such host)" in failed["msg"]
    operator.degraded_pool = ""
    eventually(lambda: "Degraded" not in str(onprem.api.get("/api/v1/nodes/worker-1")), "another attempt")
    assert onprem("node_join", hosts=[host])["hosts"][0]["stage"] == "joined"
    assert operator.restarted == ["worker-1"]

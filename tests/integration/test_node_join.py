"""node_join, against the real API server and its real signer."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.kubernetes.api import eventually
from sandbox.onprem.servers import CSRS, UNINITIALIZED, file_request, register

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

"""Servers that hang or restart, proxies and private CAs, and two runs at once."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube import NODES, Kube
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_config import KubeTarget
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.machines import Stage
from sandbox.web import Fault, Service
from workloads import Apps


def port(url):
    return int(url.rpartition(":")[2])


def test_each_client_heeds_the_proxy_variables_and_a_private_ca(module, world, environment, proxy):
    ca = environment.pop("REQUESTS_CA_BUNDLE")
    aro = partial(module, "nodepool_info", azure_ca_cert=ca)
    rosa = partial(module, "cluster_info", provider="rosa", ocm_ca_cert=ca)
    assert "azure_ca_cert" in aro(azure_ca_cert=None, fails=True)["msg"]
    assert "ocm_ca_cert" in rosa(ocm_ca_cert=None, fails=True)["msg"]
    environment["HTTPS_PROXY"] = environment["https_proxy"] = f"http://127.0.0.1:{proxy.server_address[1]}"
    assert (aro()["verdict"], rosa()["verdict"], proxy.ports) == ("pass", "pass", set())
    del environment["NO_PROXY"], environment["no_proxy"]
    assert (aro()["verdict"], rosa()["verdict"]) == ("pass", "pass")
    assert proxy.ports == set(map(port, (world.azure.arm.url, world.rosa.ocm.url, world.clusters["aro-lab"].url)))


@pytest.mark.parametrize("client", ["kubernetes", "azure", "ocm", "redfish"])
def test_a_server_that_never_answers_ends_in_a_time_out(client, module, world, environment, tmp_path):
    silent = Service(world.context, "silent")
    silent.latency, ca = 20, world.context.authority.certificate
    host = {
        "hostname": "w",
        "mac": "52:54:00:00:00:01",
        "redfish": {"address": silent.url, "username": "a", "password": "not-used", "ca_cert": ca},
    }
    name, options = {
        "kubernetes": ("infra_placement", {"host": silent.url, "api_key": "not-used", "ca_cert": ca}),
        "azure": ("cluster_info", {"provider": "aro_hcp", "authority_host": silent.url}),
        "ocm": ("cluster_info", {"provider": "rosa", "ocm_url": silent.url, "ocm_token_url": world.rosa.ocm.sso.url}),
        "redfish": ("node_boot", {"hosts": [host], "image_url": "https://127.0.0.1:1/a.iso"}),
    }[client]
    world.clusters["aro-lab"].api.ready()
    environment["SANDBOX_WIRE"] = json.dumps({"log": str(tmp_path / "wire.log"), "hurry": 20})
    said = module(name, fails=True, **options)["msg"]
    assert ("timed out" in said, silent.url in said) == (True, True), said


def test_a_wait_survives_a_restart_of_the_api_server(module, aro, world):
    group, cluster = aro.lab.pools["workers"].group, aro.lab.inside
    group.stuck_at, start = Stage.BOOTED, len(cluster.requests())
    cluster.api.ready()
    with ThreadPoolExecutor() as background:
        scaling = background.submit(module, "nodepool", name="workers", replicas=3, wait_timeout=200)
        eventually(
            lambda: group.replicas == 3 and any(each["verb"] == "watch" for each in cluster.requests()[start:]),
            "the wait",
        )
        with world.context.lock:
            cluster.control_plane.restart(cluster.api)
            group.stuck_at = Stage.READY
        assert scaling.result()["nodepool"]["ready_nodes"] == 3
    # The simulators lost their connections too.
    world.defects[:] = [each for each in world.defects if "urllib3" not in each and "Refused" not in each]


def test_two_runs_at_once_do_no_damage(module, aro):
    apps = Apps(aro.lab.inside.api)
    aro.aro.seed_pool(aro.lab, "other", "Standard_D4s_v5", "4.21.3", replicas=1)
    apps.deploy(min_available=2)
    pools = [
        {"name": "large", "replaces": "workers", "instance_type": "Standard_D8s_v5"},
        {"name": "other", "version": "4.21.5"},
    ]
    with apps.watching() as serving, ThreadPoolExecutor() as background:
        runs = [background.submit(module, "nodepool_set", pools=pools, soak_seconds=0, fails=None) for _ in range(2)]
        codes = sorted(run.result().get("failure", {}).get("code", "") for run in runs)
    apps.clear()
    assert (codes in (["", ""], ["", "conflict"]), min(serving)) == (True, 2), codes
    assert {name: [each.version for each in pool.group.machines] for name, pool in aro.lab.pools.items()} == {
        "other": ["4.21.5"],
        "large": ["4.21.3"] * 2,
    }


@pytest.mark.oldest
def test_a_password_within_an_address_is_sent_to_the_proxy_and_shows_nowhere(module, proxy, onprem):
    through = module("nodepool_info", proxy=f"http://me:m4rker@127.0.0.1:{proxy.server_address[1]}")
    assert (through["verdict"], len(proxy.ports)) == ("pass", 1)
    assert f"proxy-authorization: basic {base64.b64encode(b'me:m4rker').decode()}".lower() in proxy.headers
    bmc = {"address": "https://me:m4rker@127.0.0.1:1", "username": "me", "password": "other"}
    refused = onprem("node_boot", hosts=[onprem.host(1, redfish=bmc)], fails=True)
    assert "Host worker-1: The redfish address has a user in it" in refused["msg"]
    astray = module("cluster_info", provider="rosa", ocm_url="ftp://me:m4rker@x", fails=True)
    assert "'ftp://me:********@x' is not an HTTPS address" in astray["msg"]
    assert "m4rker" not in json.dumps([through, refused, astray])


def test_a_proxy_in_front_of_the_api_is_quoted_unless_it_sends_a_page(module, world):
    front = Service(world.context, "front")
    options = {"host": front.url, "api_key": "not-used", "ca_cert": world.context.authority.certificate}
    front.faults[:] = [Fault(".*", "", 401, "the token of the\nhub is not valid here\n")]
    assert "401 the token of the hub is not valid here." in module("infra_placement", fails=True, **options)["msg"]
    front.faults[:] = [Fault(".*", "", 401, "<html><body>Sign in</body></html>")]
    assert "<" not in module("infra_placement", fails=True, **options)["msg"]


def test_another_writer_stops_a_write_but_not_its_dry_run(world):
    cluster = world.clusters["aro-lab"]
    cluster.api.ready()
    kube = Kube(Run({}, print, writable=True), KubeTarget({"kubeconfig": str(cluster.admin_kubeconfig)}))
    live = kube.items(NODES)[0]
    name, wanted = live["metadata"]["name"], live | {"spec": live["spec"] | {"unschedulable": True}}
    for value in ("written", None):
        cluster.api.patch(f"/api/v1/nodes/{name}", {"metadata": {"annotations": {"example.com/other": value}}})
    kube.store(NODES, name, live, wanted, dry_run=True)
    with pytest.raises(ApiError, match="409"):
        kube.store(NODES, name, live, wanted)
    assert "unschedulable" not in kube.get(NODES, name)["spec"]

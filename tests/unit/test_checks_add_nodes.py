"""The checks before an image is built, a machine is booted or a certificate is approved."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from fake_kube import FakeKube, holding, named, outcome, statuses

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes import boot, image, join
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.cluster_checks import TargetCluster
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_options import HOST_OPTIONS
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_state import HostStates
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.hosts import read_hosts
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.image_record import ImageRecord, fingerprint
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.joiner import oc_check
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.network import ClusterNetwork
from ansible_collections.runbook.openshift.plugins.module_utils._core.plan import Change
from ansible_collections.runbook.openshift.plugins.module_utils._core.versions import Version


def read_host(**settings):
    entry = {"hostname": "worker-1", "mac": "52:54:00:12:34:56", **settings}
    return read_hosts(ArgumentSpecValidator(HOST_OPTIONS).validate({"hosts": [entry]}).validated_parameters)[0]


@pytest.fixture
def host():
    return read_host(ip="192.0.2.11/24")


def target(platform="None", version="4.19.3", topology="HighlyAvailable", denied=()):
    release = named("version", status={"desired": {"version": version}})
    infrastructure = named(
        "cluster", spec={"platformSpec": {"type": platform}}, status={"controlPlaneTopology": topology}
    )
    return TargetCluster(FakeKube(denied, clusterversions=[release], infrastructures=[infrastructure]))


def build_checks(cluster, own="amd64", wanted=None):
    master = {"metadata": {"labels": {"node-role.kubernetes.io/master": "", "kubernetes.io/arch": own}}}
    return statuses(cluster.build_checks({"sshKey": "ssh-ed25519 A", "cpuArchitecture": wanted}, [master]))


def program(folder, name, output=""):
    (folder / name).write_text(f"#!/bin/sh\necho '{output}'\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("cluster", "pxe", "status"),
    [
        ({"version": "4.17.0"}, False, "pass"),
        ({"version": "4.17.0"}, True, "fail"),
        ({"version": "4.16.9"}, False, "fail"),
        ({"platform": "Nutanix"}, False, "pass"),
        ({"platform": "Nutanix", "version": "4.18.9"}, False, "fail"),
        ({"platform": "AWS"}, False, "fail"),
        ({"topology": "External"}, False, "fail"),
    ],
)
def test_which_clusters_take_nodes_from_an_image(cluster, pxe, status):
    assert outcome(target(**cluster).supported(pxe=pxe)) == ("cluster_supported", status)


@pytest.mark.parametrize(
    ("platform", "own", "wanted", "status"),
    [
        ("BareMetal", "amd64", "arm64", None),
        ("None", "amd64", "s390x", "fail"),
        ("None", "s390x", None, None),
        ("BareMetal", "s390x", None, "fail"),
    ],
)
def test_which_architectures_mix(platform, own, wanted, status):
    assert build_checks(target(platform), own, wanted).get("architecture") == status


def test_a_build_needs_the_right_to_create():
    assert build_checks(target())["build_rights"] == "pass"
    assert build_checks(target(denied=["create"]))["build_rights"] == "fail"


def test_rsync_is_looked_for_on_the_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert outcome(image._rsync()) == ("rsync_program", "fail")
    program(tmp_path, "rsync")
    assert outcome(image._rsync()) == ("rsync_program", "pass")


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ('{"releaseClientVersion": "4.17.0"}', "pass"),
        ('{"clientVersion": {"gitVersion": "4.19.0-202506"}}', "pass"),
        ('{"releaseClientVersion": "4.16.9"}', "fail"),
        ("unknown flag", "fail"),
        (None, "fail"),
    ],
)
def test_oc_must_be_there_and_recent(output, status, tmp_path, run_with):
    if output:
        program(tmp_path, "oc", output)
    assert outcome(oc_check(run_with(oc_binary=str(tmp_path / "oc")), Version(4, 17, 0))) == ("oc_program", status)


@pytest.mark.parametrize(("families", "status"), [((4,), "pass"), ((6,), "fail"), ((), "unknown")])
def test_a_host_needs_an_address_in_each_ip_version_of_the_cluster(families, status):
    card = {"name": "eno1", "type": "ethernet", "ipv4": {"enabled": True, "dhcp": True}}
    host = read_host(network_config={"interfaces": [card]})
    assert outcome(ClusterNetwork(families).fits([host])) == ("address_families", status)


@pytest.mark.parametrize(
    ("name", "address", "status"),
    [
        ("other", "192.0.2.99", "pass"),
        ("other", "192.0.2.11", "fail"),
        ("worker-1", "192.0.2.11", "pass"),
        ("worker-1", "192.0.2.99", "fail"),
    ],
)
def test_a_host_shares_its_name_and_address_only_with_its_own_node(name, address, status, host):
    node = named(name, status={"addresses": [{"type": "InternalIP", "address": address}]})
    assert outcome(HostStates(FakeKube(nodes=[node])).distinct([host])) == ("host_distinct", status)


def test_an_image_must_exist_be_for_these_hosts_and_be_valid(host, tmp_path, run_with):
    path = tmp_path / "node.iso"
    record = ImageRecord({}, {}, {host.name: fingerprint(host.entry())}, "", "2999-01-01T00:00:00Z", "token")

    def check(**changed):
        booting = holding(boot._Boot, _run=run_with(), _url=None, _image=path, _record=replace(record, **changed))
        return booting._image_check([SimpleNamespace(host=host)])

    assert outcome(check()) == ("image_ready", "fail")
    path.touch()
    assert outcome(check()) == ("image_ready", "pass")
    assert outcome(check(hosts={host.name: "other"})) == ("image_ready", "fail")
    assert outcome(check(expires_at="2020-01-01T00:00:00Z")) == ("image_ready", "fail")


@pytest.mark.parametrize(("bmc", "status"), [("bmc-1.example", "fail"), ("127.0.0.1:8000", "warn")])
def test_a_remote_bmc_cannot_fetch_from_a_loopback_address(bmc, status, run_with):
    host = read_host(redfish={"address": bmc, "username": "u", "password": "p"})
    booting = holding(boot._Boot, _run=run_with(), _url="http://localhost/a.iso", _image=None, _record=None)
    candidate = SimpleNamespace(host=host, machine=SimpleNamespace(fetches=True))
    assert outcome(booting._image_check([candidate])) == ("image_ready", status)


def test_joining_needs_the_right_to_approve_and_leaves_a_cordon(host):
    def checks(changes, denied=(), **spec):
        joining = holding(join._Join, _kube=FakeKube(denied))
        return statuses(joining._checks([SimpleNamespace(host=host, serves=True, node={"spec": spec})], changes))

    approving = [Change("approve", "client certificate", host.name, None, None)]
    assert checks(approving) == {"approval_rights": "pass"}
    assert checks(approving, ["update"]) == {"approval_rights": "fail"}
    assert checks([], ["update"]) == {}
    assert checks([], unschedulable=True) == {"schedulable": "warn"}

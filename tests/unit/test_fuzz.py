"""Each parser of ours, given damaged input: it reads it or refuses it in plain words."""

import base64
import json
import random
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from fake_kube import FakeKube

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.csr import Csr
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_options import HOST_OPTIONS
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_state import HostStates
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.hosts import file_settings, read_hosts
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.image_record import ImageRecord
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_config import KubeTarget
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_record import Record
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.input_files import parse
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.cluster_state import _RECORD
from ansible_collections.runbook.openshift.plugins.module_utils._placement import go_yaml, yaml_edit
from ansible_collections.runbook.openshift.plugins.plugin_utils._approved_plan import approved_by_host
from ansible_collections.runbook.openshift.plugins.plugin_utils._record import RunRecord
from ansible_collections.runbook.openshift.plugins.plugin_utils._report import files, stored
from sandbox.onprem.servers import request_spec

STORED = Path(__file__).with_name("stored")
RECORDS = json.loads((STORED / "annotations-and-records.json").read_bytes())
MAC = "52:54:00:aa:00:01"
ODD_VALUES = [None, 5, True, "", "x", [], ["x"], [5], {}, {"x": 5}, [{}], 1.5]
ODD_TEXTS = [
    *"\"',;:|#&*!?-[]{}%\t\n /.\0\ufeff²",
    *("%YAML 1.3\n---\n", "!!bool ", "!!int ", "!!timestamp ", "!foo ", "<<: ", "&a ", "*a ", "9" * 5000, "- ", "\n  "),
]
YAML = "# ours\nprometheusK8s:\n  retention: 2d\n  tolerations: []\n  nodeSelector:\n    a: 'b'\nx: [1, {y: no}]\n"


def damaged_texts(text, times):
    chance = random.Random(15)
    for _ in range(times):
        damaged = text
        for _ in range(chance.randint(1, 3)):
            starts = [0, *(index + 1 for index, each in enumerate(damaged) if each in " \n,")]
            at = chance.choice([chance.choice(starts), chance.randrange(len(damaged))])
            damaged = damaged[:at] + chance.choice(ODD_TEXTS) + damaged[at + chance.choice([0, 0, 1, 4]) :]
        yield damaged


def places(value, path=()):
    yield path
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield from places(item, (*path, key))


def damaged_documents(document, times):
    """With one value of another type, or missing."""
    cases = [(path, odd) for path in places(document) if path for odd in (*ODD_VALUES, ...)]
    for path, odd in random.Random(15).sample(cases, min(times, len(cases))):
        parent = damaged = deepcopy(document)
        for key in path[:-1]:
            parent = parent[key]
        if odd is ...:
            del parent[path[-1]]
        else:
            parent[path[-1]] = odd
        yield damaged


def survive(read, inputs):
    """Some must be read and some refused, or the inputs would prove little."""
    outcomes = set()
    for each in inputs:
        print(repr(each)[:2000])
        try:
            outcomes.add(read(each) is not None)
        except RunbookError:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "input").write_text(content if isinstance(content, str) else json.dumps(content))
        return str(tmp_path / "input")

    return save


def hosts_in(option, path):
    options = ArgumentSpecValidator(HOST_OPTIONS).validate({option: path}).validated_parameters
    return file_settings(options), [(host.entry((4, 6)), host.install_settings()) for host in read_hosts(options)]


def test_a_sheet(saved):
    titles = "Host,MAC 1,MAC 2,IP,Netmask,Gateway,DNS,VLAN,Bond,Disk,Role,Notes"
    row = f"w,{MAC},52:54:00:aa:00:02,192.0.2.5,24,192.0.2.1,192.0.2.53,100,lacp,/dev/sda,worker,new"
    survive(lambda text: hosts_in("hosts_csv", saved(text)), damaged_texts(f"{titles}\n{row}\n", 400))


def test_a_nodes_config(saved):
    address = {"enabled": True, "address": [{"ip": "192.0.2.5", "prefix-length": 24}]}
    network = {
        "interfaces": [
            {"name": "eno1", "type": "ethernet", "mac-address": MAC, "ipv4": address},
            {"name": "bond0", "type": "bond", "link-aggregation": {"mode": "802.3ad", "port": ["eno1"]}},
        ],
        "routes": {"config": [{"destination": "0.0.0.0/0", "next-hop-address": "192.0.2.1"}]},
        "dns-resolver": {"config": {"server": ["192.0.2.53"]}},
    }
    host = {"hostname": "w", "interfaces": [{"name": "eno1", "macAddress": MAC}], "networkConfig": network}
    document = {"cpuArchitecture": "amd64", "hosts": [host | {"rootDeviceHints": {"minSizeGigabytes": 100}}]}
    survive(lambda each: hosts_in("nodes_config", saved(each)), damaged_documents(document, 250))


def test_json_and_yaml():
    survive(lambda text: parse(text.encode(), "file"), damaged_texts(YAML, 500))


def test_a_monitoring_config():
    def edit(text):
        settings = go_yaml.read(text)
        with suppress(TypeError, KeyError):
            settings["prometheusK8s"]["tolerations"] = [{"key": "infra"}]
        return yaml_edit.rewrite(text, settings | {"added": True})

    survive(edit, [YAML.replace("tolerations", "!foo tolerations"), *damaged_texts(YAML, 300)])


def test_a_kubeconfig():
    user = {"token": "t", "as": "b", "as-groups": ["g"], "client-key-data": "a2V5"}
    document = {
        "clusters": [{"name": "a", "cluster": {"server": "https://api.example", "proxy-url": "http://proxy.example"}}],
        "users": [{"name": "a", "user": user}],
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "current-context": "a",
    }
    texts = [*map(json.dumps, damaged_documents(document, 300)), *damaged_texts(json.dumps(document, indent=1), 150)]
    survive(lambda text: KubeTarget({"kubeconfig_content": text}).configuration(), texts)


def test_a_certificate_request():
    spec = request_spec("worker-1", ["192.0.2.5"])
    first, *body, last = base64.b64decode(spec["request"]).decode().strip().splitlines()
    data, chance = base64.b64decode("".join(body)), random.Random(15)

    def node(damaged):
        text = f"{first}\n{base64.encodebytes(damaged).decode()}{last}\n"
        metadata = {"name": "x", "uid": "x", "creationTimestamp": ""}
        request = Csr({"metadata": metadata, "spec": spec | {"request": base64.b64encode(text.encode())}})
        list(request.serving_faults(registered_at=None, names=request.names, ips=()))
        return request.node

    # 3 is the tag of a BIT STRING.
    damages = [(at, byte) for at in range(len(data)) for byte in (3, chance.randrange(256))]
    survive(node, [data[:at] + bytes([byte]) + data[at + 1 :] for at, byte in damages])


def test_a_report_to_approve_or_to_merge(saved, tmp_path):
    report = json.loads((STORED / "report.json").read_bytes()) | {"check_mode": True}
    record, target = (
        RunRecord(tmp_path / "record"),
        files.ReportTarget(str(tmp_path / "out"), "T", False, junit_fail_on="warn"),
    )

    def use(document):
        path = saved(document)
        return approved_by_host(path, {}), files.write(record, target, True, stored.read(path, {}))

    survive(use, damaged_documents(report, 400))


def config_map(name, record):
    return {"metadata": {"name": name, "creationTimestamp": ""}, "data": {"record": json.dumps(record)}}


def test_the_record_of_a_pool_change():
    def read(record):
        kube = FakeKube(configmaps=[config_map("runbook-openshift-nodepools", record)])
        content = Record(kube, "nodepools", _RECORD).content
        return (
            content.get("settled", {}).get("a"),
            [degree > 0 for degree in content.get("drain", {}).get("ailing", {}).values()],
            [set(pool["nodes"]) for pool in content.get("upgrade", {}).get("pools", {}).values()],
        )

    survive(read, [{"version": 1, "settled": ["new"]}, *damaged_documents(json.loads(RECORDS["nodepools"]), 200)])


def test_a_damaged_record_of_a_boot_still_protects_its_host():
    for record in damaged_documents(json.loads(RECORDS["boot"]), 200):
        kube = FakeKube(configmaps=[config_map("runbook-openshift-boot-worker-1", record)])
        with suppress(RunbookError):
            [read] = HostStates(kube).records.values()
            assert isinstance(read["stage"], str)
            assert set(read["macs"]) <= {MAC, "", "x"}


def test_the_record_of_an_image(saved, tmp_path):
    def read(document):
        record = ImageRecord.read(Path(saved(document)))
        return record and (record.lasts(5), record.intact(tmp_path), dict(record.inputs), dict(record.hosts))

    survive(read, damaged_documents(json.loads((STORED / "node.iso.json").read_bytes()), 200))

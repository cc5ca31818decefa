"""node_boot, on each kind of machine."""

import json
import ssl
import subprocess
import uuid

import pytest
import urllib3

from ansible_collections.runbook.openshift.plugins.module_utils._nodes.image_record import ImageRecord, fingerprint
from sandbox.binaries import CACHE
from sandbox.onprem.oracle import IMAGE, Oracle
from sandbox.onprem.prism import Prism
from sandbox.onprem.servers import register
from sandbox.onprem.vendors import VENDORS, VendorBmc
from sandbox.web import Fault

SIGN_IN = {"username": "admin", "password": "secret"}
CONTENT = b"an image"
RECORD = "/api/v1/namespaces/kube-system/configmaps/runbook-openshift-boot-worker-1"


@pytest.fixture
def boot(onprem, tmp_path):
    """Runs node_boot for machines, each a MAC and a way to boot, with an image that is for them."""
    (tmp_path / "a.iso").write_bytes(CONTENT)

    def run(*machines, **options):
        hosts = [{"hostname": f"worker-{number}", "mac": mac, **way} for number, (mac, way) in enumerate(machines, 1)]
        entries = {
            each["hostname"]: {
                "hostname": each["hostname"],
                "interfaces": [{"name": "eth0", "macAddress": each["mac"]}],
            }
            for each in hosts
        }
        prints = {name: fingerprint(entry) for name, entry in entries.items()}
        ImageRecord({"a.iso": "c0ffee"}, {}, prints, "", "2999-01-01T00:00:00Z", "unguessable").write(
            tmp_path / "a.iso.json"
        )
        return onprem("node_boot", hosts=hosts, image="a.iso", **options)

    yield run
    run(("52:54:00:00:00:99", {}), state="absent")


@pytest.fixture
def bmc(onprem, world):
    def make(vendor="lenovo", number=1):
        made = VendorBmc(world.context, onprem.site.servers[number - 1], vendor)
        made.machine = made.server.mac, {"redfish": SIGN_IN | {"address": made.url.removeprefix("https://")}}
        return made

    return make


def states(result):
    return [each["state"] for each in result["hosts"]]


def test_every_vendor_boots_once_and_ejects(boot, bmc, onprem):
    bmcs = [bmc(vendor, number) for number, vendor in enumerate(VENDORS, 1)]
    machines = [each.machine for each in bmcs]
    planned = boot(*machines, check=True)
    assert not any(each.writes() for each in bmcs)
    result = boot(*machines)
    url = bmcs[0].started_from[0]
    assert ({each.vendor: each.started_from for each in bmcs}, result["changes"]) == (
        {vendor: [url] for vendor in VENDORS},
        planned["changes"],
    )
    assert "unguessable" not in json.dumps(result) + str(onprem.api.get(RECORD))
    part = urllib3.request("GET", url, headers={"Range": "bytes=3-"})
    assert (part.status, part.data, urllib3.request("GET", url.replace("ung", "g")).status) == (206, b"image", 404)

    seen = [len(each.requests) for each in bmcs]
    assert set(states(boot(*machines))) == {"installing"}
    assert (boot(*machines, state="absent")["changed"], [len(each.requests) for each in bmcs]) == (False, seen)
    bmcs[1].images["1"] = "http://192.0.2.9/theirs.iso"
    boot(*machines, state="absent", skip_checks=["still_installing"])
    assert [image for each in bmcs for image in each.images.values() if image] == ["http://192.0.2.9/theirs.iso"]
    with pytest.raises(urllib3.exceptions.HTTPError):
        urllib3.request("GET", url, retries=False)


def test_the_wrong_machine_is_refused_before_any_power_action(boot, bmc, onprem, writes):
    first, second = bmc(), bmc(number=2)
    said = boot(first.machine, ("52:54:00:aa:00:09", second.machine[1]), fails=True)["msg"]
    assert f"worker-2 is to have 52:54:00:aa:00:09, but the server at {second.url} has 52:54:00:aa:00:02" in said
    # As the kernel spells it.
    register(onprem.api, "renamed", "192.0.2.200", str(uuid.UUID(bytes_le=uuid.UUID(first.server.uuid).bytes)))
    assert "is node renamed, and would be wiped" in boot(first.machine, fails=True)["msg"]
    mac, way = second.machine
    assert (
        "Check redfish.username" in boot((mac, {"redfish": way["redfish"] | {"password": "wrong"}}), fails=True)["msg"]
    )
    assert (first.writes(), second.writes(), writes()) == ([], [], [])


def test_a_failed_or_interrupted_boot(boot, bmc, onprem):
    good, bad = bmc(), bmc("dell", 2)
    bad.faults.append(Fault("POST", "Reset", 400, {"error": {"message": "Locked"}}, times=1))
    machines = (good.machine, bad.machine, ("52:54:00:aa:00:03", {}))
    result = boot(*machines, fails=True)
    assert (states(result), "worker-2: Could not start" in result["msg"]) == (["booted", "failed", "manual"], True)
    assert "SHA-256 c0ffee, valid until 2999" in result["instructions"][1]
    # As if the run had been killed just after it had started the first.
    record = json.loads(onprem.api.get(RECORD)["data"]["record"])
    onprem.api.patch(RECORD, {"data": {"record": json.dumps(record | {"stage": "armed"})}})
    assert [each["name"] for each in boot(*machines, state="absent")["changes"]] == ["worker-2"]
    assert states(boot(*machines)) == ["installing", "booted", "manual"]
    register(onprem.api, "worker-2", "192.0.2.102")
    assert states(boot(*machines, boot_again="worker-1 Worker-2")) == ["booted", "joined", "manual"]
    assert (len(good.started_from), len(bad.started_from)) == (2, 1)


def test_a_media_action_that_is_refused_without_a_reason(boot, bmc):
    made = bmc("dell")
    made.faults.append(Fault("POST", "Insert", 429, {}, times=1))
    assert states(boot(made.machine)) == ["booted"]
    ejecting = {"state": "absent", "skip_checks": ["still_installing"]}
    made.faults.append(Fault("POST", "Eject", 403, {}, times=1))
    assert "Could not eject the image" in boot(made.machine, fails=True, **ejecting)["msg"]
    made.faults.append(Fault("POST", "Eject", 503, {}, times=1))
    assert (boot(made.machine, **ejecting)["changed"], any(made.images.values())) == (True, False)


def test_nutanix(boot, onprem, world):
    prism, (server, twin) = Prism(world.context), onprem.site.servers[:2]
    vm, machine = prism.add("worker-1", server), (server.mac, {"nutanix": SIGN_IN | {"address": prism.url}})
    prism.add("worker-1", twin)
    assert ("Several VMs are named worker-1" in boot(machine, fails=True)["msg"], prism.writes()) == (True, [])
    del prism.vms[twin.uuid]
    boot(machine)
    [image] = prism.images.values()
    assert (vm["powerState"], vm["bootConfig"]["bootOrder"][0], vm["numSockets"], image["sizeBytes"]) == (
        "ON",
        "DISK",
        4,
        len(CONTENT),
    )
    assert image["extId"] in str(vm["cdRoms"])
    register(onprem.api, "worker-1", server.address)
    boot(machine, state="absent")
    assert (prism.images, "backingInfo" in vm["cdRoms"][0], vm["powerState"]) == ({}, False, "ON")


def test_oci(boot, onprem, world, tmp_path):
    cloud = Oracle(world.context, onprem.site.servers[0])
    way = {"oci": cloud.settings(tmp_path)}
    assert (boot(("52:54:00:aa:00:09", way), fails=True)["status"]["right_machine"], cloud.writes()) == ("fail", [])
    machine = onprem.site.servers[0].mac, way
    assert boot(machine)["status"]["oci_experimental"] == "warn"
    assert (cloud.instance["sourceDetails"]["imageId"], list(cloud.objects.values())) == (IMAGE, [CONTENT])
    assert (cloud.image["launchMode"], cloud.image["schema"]["Compute.Firmware"]["defaultValue"]) == (
        "PARAVIRTUALIZED",
        "UEFI_64",
    )
    boot(machine, state="absent", skip_checks=["still_installing"])
    assert (cloud.image, cloud.objects) == ({}, {})


@pytest.fixture
def vcenter(world):
    if not (CACHE / "vcsim").exists():
        pytest.skip("govmomi's vSphere simulator is not built: run tests/sandbox/vcsim/build")
    from pyVim.connect import SmartConnect

    with subprocess.Popen(
        [CACHE / "vcsim", *world.context.serving], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        address, trust = server.stdout.readline().strip(), world.context.authority.certificate
        context = ssl.create_default_context(cafile=trust)
        session = SmartConnect(host="127.0.0.1", port=int(address.split(":")[1]), user="a", pwd="b", sslContext=context)
        vms = [center.vmFolder.childEntity[0] for center in session.RetrieveContent().rootFolder.childEntity]
        yield SIGN_IN | {"address": address, "ca_cert": trust}, vms


def test_vsphere(boot, vcenter):
    settings, (vm, twin) = vcenter
    for each in (vm, twin):
        each.Rename_Task("worker-1")
    mac = next(device.macAddress for device in vm.config.hardware.device if hasattr(device, "macAddress"))
    assert "one of: /DC0/vm/worker-1, /DC1/vm/worker-1" in boot((mac, {"vsphere": settings}), fails=True)["msg"]

    def attached():
        return [
            device.backing.fileName for device in vm.config.hardware.device if "Iso" in type(device.backing).__name__
        ]

    assert attached() == []
    machine = mac, {"vsphere": settings | {"vm": "DC0/vm/worker-1"}}
    boot(machine)
    assert (attached(), vm.runtime.powerState) == (["[LocalDS_0] runbook-openshift/worker-1-c0ffee.iso"], "poweredOn")
    assert {each.key: each.value for each in vm.config.extraConfig}["disk.EnableUUID"] == "TRUE"
    assert ["Disk" in type(each).__name__ for each in vm.config.bootOptions.bootOrder] == [True, False]
    copy = f"https://{settings['address']}/folder/runbook-openshift/worker-1-c0ffee.iso?dcPath=DC0&dsName=LocalDS_0"
    web = urllib3.PoolManager(ca_certs=settings["ca_cert"])
    assert web.request("GET", copy).data == CONTENT
    boot(machine, state="absent", skip_checks=["still_installing"])
    assert (attached(), web.request("GET", copy).status, vm.runtime.powerState) == ([], 404, "poweredOn")


def test_vsphere_is_reached_through_a_proxy(proxy, boot, vcenter, environment):
    del environment["NO_PROXY"], environment["no_proxy"]
    environment["HTTPS_PROXY"] = environment["https_proxy"] = f"http://127.0.0.1:{proxy.server_address[1]}"
    assert "There is no VM worker-1" in boot(("52:54:00:aa:00:01", {"vsphere": vcenter[0]}), fails=True)["msg"]
    assert int(vcenter[0]["address"].split(":")[1]) in proxy.ports

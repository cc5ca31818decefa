"""node_boot, on each kind of machine."""

import json
import math
import ssl
import subprocess
import uuid

import pytest
import urllib3

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.image_record import ImageRecord, fingerprint
from sandbox.binaries import CACHE
from sandbox.kubernetes.machines import set_unknown
from sandbox.onprem.disks import Disk, install
from sandbox.onprem.oracle import IMAGE, Oracle
from sandbox.onprem.prism import Prism
from sandbox.onprem.recorded import RecordedBmc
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

    def run(*machines, restart=True, **options):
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
        # These machines are on, as those are that have had another use.
        options["skip_checks"] = [*options.get("skip_checks", []), *["machine_off"] * restart]
        return onprem("node_boot", hosts=hosts, image="a.iso", **options)

    yield run
    run(("52:54:00:00:00:99", {}), state="absent")


@pytest.fixture
def bmc(onprem, world):
    def make(vendor="lenovo", number=1):
        made = VendorBmc(world.context, onprem.datacenter.servers[number - 1], vendor)
        made.machine = made.server.mac, {"redfish": SIGN_IN | {"address": made.url.removeprefix("https://")}}
        return made

    return make


def states(result):
    return [each["state"] for each in result["hosts"]]


def summaries(result, check_id):
    return [(each["status"], each["summary"]) for each in result["checks"] if each["id"] == check_id]


def loaded(bmc):
    return [image for image in bmc.images.values() if image]


def as_if_killed_after_the_start(onprem):
    record = json.loads(onprem.api.get(RECORD)["data"]["record"])
    onprem.api.patch(RECORD, {"data": {"record": json.dumps(record | {"stage": "armed"})}})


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
    assert {each.vendor: loaded(each) for each in bmcs} == {vendor: [url] for vendor in VENDORS}
    assert [each.vendor for each in bmcs if "Import" in str(each.writes())] == ["idrac8", "idrac10"]
    assert [change["after"]["disks"] for change in result["changes"]] == [["sda (480 GB)"]] * len(VENDORS)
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


def test_the_recordings_of_real_bmcs(upstream, boot, world):
    bmcs = {path.stem: RecordedBmc(world.context, path) for path in sorted(upstream.glob("redfish/*.json"))}
    ways = {name: {"redfish": SIGN_IN | {"address": each.url}} for name, each in bmcs.items()}
    machines = [((each.macs() or ["52:54:00:aa:00:01"])[0], ways[name]) for name, each in bmcs.items()]
    assert "Give redfish.system: System_0, HGX_Baseboard_0" in boot(*machines, fails=True)["msg"]
    ways["nvidia-gb200"]["redfish"]["system"] = "System_0"
    refused = boot(*machines, fails=True)
    assert [status for status, _ in summaries(refused, "right_machine")].count("pass") == len(bmcs) - 1
    assert ("is on, and shows no MAC address" in refused["msg"], "only while" in refused["msg"]) == (True, False)

    result = boot(*machines, skip_checks=["right_machine"])
    [url] = bmcs["dell-r750"].images()
    assert {name: each.starts for name, each in bmcs.items()} == {
        name: [("UsbCd" if name.startswith("supermicro") else "Cd", "Once", [url])] for name in bmcs
    }
    # Only HPE's recordings have the controllers, and none has the drives themselves.
    disks = {name: change["after"]["disks"] for name, change in zip(bmcs, result["changes"], strict=True)}
    assert (disks["hpe-dl360-gen12"], disks["dell-r750"]) == (["drive 0", "drive 1"], "unknown")
    boot(*machines, state="absent", skip_checks=["still_installing"])
    assert [each.images() for each in bmcs.values()] == [[]] * len(bmcs)

    bmcs["hpe-dl360-gen12"].tree["/redfish/v1/Managers/1/VirtualMedia"]["Members"] = []
    said = boot(*machines, boot_again="worker-2", fails=True)["msg"]
    assert "lists no virtual CD or DVD drive. Turn on virtual media" in said


def test_the_plan_says_which_disks_are_erased(boot, bmc):
    single, several, mirrored, silent = (bmc("nvidia", number) for number in range(1, 5))
    several.server.disks += [Disk("sdb", 3840, partitioned=True), Disk("sdc", kind="FC", partitioned=True)]
    mirrored.server.disks.append(Disk("sdb"))
    mirrored.mirrors.append(("sda", "sdb"))
    silent.faults.append(Fault("GET", "Storage", 403, {}))
    machines = [single.machine, several.machine, mirrored.machine, silent.machine, ("52:54:00:aa:00:05", {})]
    planned = boot(*machines, check=True)
    assert [change["after"]["disks"] for change in planned["changes"]] == [
        ["sda (480 GB)"],
        ["sda (480 GB)", "sdb (3840 GB)"],
        ["mirror (480 GB)"],
        "unknown",
    ]
    checks = summaries(planned, "disks_erased")
    assert [status for status, _ in checks] == ["pass", "warn", "pass", "warn", "warn"]
    assert "has 2 disks: sda (480 GB), sdb (3840 GB)" in checks[1][1]
    for text in (planned["instructions"][0], checks[1][1], checks[4][1], planned["changes"][0]["after"]["erases"]):
        assert "the partition table of every local disk" in text

    single.server.disks.append(Disk("sdb"))
    assert boot(single.machine, approved_changes=planned["changes"], fails=True)["status"]["approved_plan"] == "fail"
    # A plan from before disks were shown.
    after = {"through": "redfish", "mac": single.server.mac, "power": "restart"}
    released = [{"action": "boot", "kind": "host", "name": "worker-1", "before": None, "after": after}]
    assert states(boot(single.machine, approved_changes=released)) == ["booted"]


def test_the_simulated_install_spares_no_local_disk():
    disks = [Disk("sda", partitioned=True, system="old"), Disk("sdb"), Disk("sdc", kind="iSCSI", partitioned=True)]
    install(disks, {"deviceName": "/dev/sdb"}, "worker-1")
    assert [(each.partitioned, each.system) for each in disks] == [(False, ""), (True, "worker-1"), (True, "")]


def test_a_task_or_job_that_fails_restarts_nothing(boot, bmc):
    bmcs = [bmc(vendor, number) for number, vendor in enumerate(("idrac10", "idrac8", "supermicro", "hpe"), 1)]
    for each in bmcs:
        each.task_failure, each.licensed = f"No luck on {each.vendor}.", each.vendor != "hpe"
        each.server.disks[0].system = "the old system"
    result = boot(*(each.machine for each in bmcs), fails=True)
    assert [(each.started_from, each.power, loaded(each)) for each in bmcs] == [([], "On", [])] * 4
    assert states(result) == ["failed"] * 4
    for reason in ("Failed: No luck on idrac10.", "CompletedWithErrors: No luck on idrac8.", "No luck on supermicro."):
        assert reason in result["msg"]
    assert ("(400 LicenseKeyRequired)" in result["msg"], "needs a licence" in result["msg"]) == (True, True)


def test_a_busy_job_queue_and_a_slow_drive_are_waited_for(boot, bmc):
    dell, lenovo = bmc("idrac10"), bmc("lenovo", 2)
    dell.busy, lenovo.seconds = [(400, "LC068")] * 1000, math.inf
    dell.images["1"] = None
    said = boot(dell.machine, lenovo.machine, wait_timeout=3, fails=True)["msg"]
    assert ("LC068: A job is running. Wait for it" in said, "does not show as inserted" in said) == (True, True), said
    inserts = [each["path"] for each in lenovo.requests if (each["body"] or {}).get("Image")]
    assert (len(inserts), dell.started_from, lenovo.started_from) == (1, [], [])

    # What the drive takes too late is ejected all the same.
    lenovo.later.hurry()
    boot(dell.machine, lenovo.machine, state="absent")
    assert (loaded(dell), loaded(lenovo)) == ([], [])

    dell.busy, lenovo.seconds = [(503, "RAC0679"), (400, "RAC0679"), (400, "LC068")], 16
    lenovo.faults.append(Fault("PATCH", "VirtualMedia", 0, times=1, handled=True))
    result = boot(dell.machine, lenovo.machine)
    assert (dell.started_from, lenovo.started_from) == (loaded(dell), loaded(lenovo))
    assert (len(loaded(lenovo)), "RAC0679" in str(result["progress"])) == (1, True)


@pytest.mark.parametrize("vendor", ["idrac10", "settings"])
def test_a_one_time_boot_that_the_bmc_does_not_show(vendor, boot, bmc):
    """Only the power can then tell whether the server has been started."""
    made = bmc(vendor)
    made.seconds, made.images["1"] = 0, None
    made.faults.append(Fault("POST", "Reset", 500, {}, times=1))
    planned = boot(made.machine)["changes"]
    resets = [each["body"]["ResetType"] for each in made.requests if each["path"].endswith("Reset")]
    assert (resets, made.started_from) == (["ForceOff", "ForceOff", "On"], loaded(made))
    # It accepts the next start, and stays off.
    made.power, made.started_from = "Off", []
    made.faults.append(Fault("POST", "Reset", 204, times=1))
    assert "the server is still off" in boot(made.machine, boot_again="worker-1", wait_timeout=2, fails=True)["msg"]
    assert (states(boot(made.machine, approved_changes=planned)), made.started_from) == (["booted"], loaded(made))


def test_a_machine_that_is_on_or_was_a_node_is_not_reinstalled_unasked(boot, bmc, onprem, writes):
    made = bmc()
    assert boot(made.machine, restart=False, fails=True)["status"]["machine_off"] == "fail"
    assert writes() == []

    # It joined without us, and its Node is deleted in a repair.
    onprem.create("/api/v1/nodes", {"metadata": {"name": "worker-1"}})
    assert [change["action"] for change in boot(made.machine)["changes"]] == ["record"]
    assert not boot(made.machine)["changed"]
    onprem.api.delete("/api/v1/nodes/worker-1")
    assert boot(made.machine, fails=True)["status"]["never_a_node"] == "fail"
    assert made.started_from == []

    [change] = boot(made.machine, restart=False, boot_again=["worker-1"])["changes"]
    assert (change["after"]["root_device"], change["after"]["network"]) == ("the installer's choice", "DHCP")
    assert len(made.started_from) == 1


def test_the_wrong_machine_is_refused_before_any_power_action(boot, bmc, onprem, writes):
    first, second = bmc(), bmc(number=2)
    said = boot(first.machine, ("52:54:00:aa:00:09", second.machine[1]), fails=True)["msg"]
    assert f"worker-2 is to have 52:54:00:aa:00:09, but the server at {second.url} has 52:54:00:aa:00:02" in said
    # As the kernel spells it.
    register(onprem.api, "renamed", "192.0.2.200", str(uuid.UUID(bytes_le=uuid.UUID(first.server.uuid).bytes)))
    refused = boot(first.machine, fails=True)
    assert "is node renamed, and would be wiped" in refused["msg"]
    assert refused["status"].items() >= {"not_a_node": "fail", "record_rights": "pass"}.items()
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
    as_if_killed_after_the_start(onprem)
    assert [each["name"] for each in boot(*machines, state="absent")["changes"]] == ["worker-2"]
    assert states(boot(*machines)) == ["installing", "booted", "manual"]
    register(onprem.api, "worker-2", "192.0.2.102")
    assert states(boot(*machines, boot_again="worker-1 Worker-2")) == ["booted", "joined", "manual"]
    assert (len(good.started_from), len(bad.started_from)) == (2, 1)


@pytest.mark.parametrize(("power", "state"), [("Off", "present"), ("On", "present"), ("Off", "absent")])
def test_a_start_that_comes_only_after_the_next_run_has_looked(power, state, boot, bmc, onprem):
    made = bmc("nvidia")
    made.power, made.start_seconds = power, math.inf
    boot(made.machine, wait_timeout=2, fails=None)
    as_if_killed_after_the_start(onprem)
    assert (made.writes()[-1].endswith("Reset"), made.started_from) == (True, [])

    def start_once_the_power_is_read():
        if any("VirtualMedia" in each["path"] for each in made.requests):
            made.later.hurry()

    made.requests.clear()
    made.app.before_request_funcs[None].append(start_once_the_power_is_read)
    result = boot(made.machine, state=state)
    assert (made.writes(), result["changes"], len(loaded(made))) == ([], [], 1)
    assert made.started_from == loaded(made)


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
    prism, (server, twin) = Prism(world.context), onprem.datacenter.servers[:2]
    vm, machine = prism.add("worker-1", server), (server.mac, {"nutanix": SIGN_IN | {"address": prism.url}})
    prism.add("worker-1", twin)
    assert ("Several VMs are named worker-1" in boot(machine, fails=True)["msg"], prism.writes()) == (True, [])
    del prism.vms[twin.uuid]
    result = boot(machine)
    assert (result["changes"][0]["after"]["disks"], prism.started_from) == (
        ["scsi.0 (480 GB)"],
        ["worker-1-c0ffee.iso"],
    )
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


def test_nutanix_says_why(boot, onprem, world):
    prism, server = Prism(world.context), onprem.datacenter.servers[0]
    prism.add("worker-1", server)
    machine, prism.seconds = (server.mac, {"nutanix": SIGN_IN | {"address": prism.url}}), 0

    def said(**options):
        return boot(machine, fails=True, **options)["msg"]

    invalid = said(image_url="http://127.0.0.1/my image.iso")
    assert ("/source/url: The string is not a valid URL" in invalid, "2024.3" in invalid) == (True, False)
    prism.faults.append(Fault("POST", "power-off", 412, {"data": {"error": [{"message": "Stale."}]}}, times=1))
    assert ("Stale. Something else changed it" in said(), prism.images) == (True, {})
    prism.faults.append(Fault("GET", "vms$", 404, "Not Found", times=1))
    assert "It needs Prism Central 2024.3" in said()
    [served] = {each["body"]["source"]["url"] for each in prism.requests if "unguessable" in str(each["body"])}
    assert "is FAILED: Operation failed. The URL answered 404" in said(image_url=served.replace("ung", "g"))
    prism.seconds = math.inf
    assert "is RUNNING at 40%" in said(wait_timeout=3)


def test_oci_refuses_what_it_cannot_replace_before_the_upload(boot, onprem, world, tmp_path):
    clouds = [Oracle(world.context, server) for server in onprem.datacenter.servers[:3]]
    clouds[0].instance["shape"] = "BM.Standard.E5.192"
    clouds[1].instance["launchOptions"] |= {"bootVolumeType": "ISCSI", "firmware": "BIOS"}
    clouds[2].system = "Windows"
    ways = [{"oci": cloud.settings(tmp_path)} for cloud in clouds]
    result = boot(*zip((each.mac for each in onprem.datacenter.servers), ways, strict=False), fails=True)
    assert [status for status, _ in summaries(result, "machine_supported")] == ["fail"] * 3
    for reason in ("BM.Standard.E5.192", "firmware BIOS, not UEFI_64", "boot volume type ISCSI", "Windows"):
        assert reason in result["msg"]
    assert [cloud.writes() for cloud in clouds] == [[]] * 3


def test_oci_work_requests_are_followed(boot, onprem, world, tmp_path):
    server = onprem.datacenter.servers[0]
    cloud = Oracle(world.context, server)
    machine, cloud.seconds = (server.mac, {"oci": cloud.settings(tmp_path)}), 0
    cloud.failures = {"CreateImage": "The object is no disk.", "UpdateInstance": "Out of volumes."}
    assert ("The object is no disk" in boot(machine, fails=True)["msg"], cloud.objects) == (True, {})
    result = boot(machine, fails=True)
    assert ("Out of volumes" in result["msg"], states(result)) == (True, ["failed"])
    cloud.seconds = math.inf
    assert "is IN_PROGRESS at 30%" in boot(machine, wait_timeout=3, fails=True)["msg"]

    def end_it_once_it_is_followed():
        if [each["path"] for each in cloud.requests[seen:] if "/workRequests/" in each["path"]]:
            cloud.later.hurry()

    seen = len(cloud.requests)
    cloud.app.before_request_funcs[None].append(end_it_once_it_is_followed)
    assert (states(boot(machine)), cloud.replacements) == (["booted"], 1)


def test_oci(boot, onprem, world, tmp_path):
    cloud = Oracle(world.context, onprem.datacenter.servers[0])
    way = {"oci": cloud.settings(tmp_path)}
    assert (boot(("52:54:00:aa:00:09", way), fails=True)["status"]["right_machine"], cloud.writes()) == ("fail", [])
    machine = onprem.datacenter.servers[0].mac, way
    cloud.instance |= {"lifecycleState": "STOPPED", "sourceDetails": {"sourceType": "bootVolume", "bootVolumeId": "v"}}
    onprem.datacenter.servers[0].disks += [Disk("data"), Disk("far", kind="iSCSI")]
    result = boot(machine)
    assert (result["status"]["oci_experimental"], cloud.instance["lifecycleState"]) == ("warn", "RUNNING")
    assert result["changes"][0]["after"]["disks"] == ["data", "the new boot volume"]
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
    [disk] = boot(machine)["changes"][0]["after"]["disks"]
    assert disk.startswith("disk-")
    assert (attached(), vm.runtime.powerState) == (["[LocalDS_0] runbook-openshift/worker-1-c0ffee.iso"], "poweredOn")
    assert {each.key: each.value for each in vm.config.extraConfig}["disk.EnableUUID"] == "TRUE"
    assert ["Disk" in type(each).__name__ for each in vm.config.bootOptions.bootOrder] == [True, False]
    copy = f"https://{settings['address']}/folder/runbook-openshift/worker-1-c0ffee.iso?dcPath=DC0&dsName=LocalDS_0"
    web = urllib3.PoolManager(ca_certs=settings["ca_cert"])
    assert web.request("GET", copy).data == CONTENT
    boot(machine, state="absent", skip_checks=["still_installing"])
    assert (attached(), web.request("GET", copy).status, vm.runtime.powerState) == ([], 404, "poweredOn")


def test_a_vm_in_vsphere_is_switched_off_before_its_node_is_deleted(onprem, vcenter):
    settings, (vm, _) = vcenter
    register(onprem.api, "worker-1", "192.0.2.101", vm.config.uuid)
    set_unknown(onprem.api, "worker-1")
    onprem("node_remove", hosts=[{"hostname": "worker-1", "vsphere": settings | {"vm": f"DC0/vm/{vm.name}"}}])
    assert (vm.runtime.powerState, onprem.api.get("/api/v1/nodes/worker-1")) == ("poweredOff", {})


def test_vsphere_is_reached_through_a_proxy(proxy, boot, vcenter, environment):
    del environment["NO_PROXY"], environment["no_proxy"]
    environment["HTTPS_PROXY"] = environment["https_proxy"] = f"http://127.0.0.1:{proxy.server_address[1]}"
    assert "There is no VM worker-1" in boot(("52:54:00:aa:00:01", {"vsphere": vcenter[0]}), fails=True)["msg"]
    assert int(vcenter[0]["address"].split(":")[1]) in proxy.ports

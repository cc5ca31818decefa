"""The playbook add_nodes, with the real oc and sushy-tools."""

import threading
from pathlib import Path

from flask import Flask
from werkzeug.serving import make_server

from sandbox.onprem.vendors import VendorBmc
from sandbox.web import Fault


def test_check_an_interrupted_run_and_the_rest(playbook, onprem, writes):
    datacenter, ours = onprem.datacenter, onprem.datacenter.servers[:2]
    planned = playbook("lab", "--limit", "onprem", "--check", "--diff")
    assert (planned.changes[1:4], writes()) == (
        [("boot", "worker-1"), ("boot", "worker-2"), ("approve", "worker-1")],
        [],
    )

    assert [action for action, _ in planned.changes[-4:]] == ["eject", "eject", "stop", "delete"]

    assert planned.checks("disks_erased")["onprem"]["summary"].endswith("which is erased: sda (480 GB).")

    ours[1].stalls = "Host couldn't synchronize with any NTP server"
    first = playbook("add_nodes", "-vvv", fails=True, add_nodes_join={"wait_timeout": 12})
    assert (
        "1 of 2 hosts did not join. worker-2: Host worker-2: updated status from discovering to insufficient"
        in first.output
    )
    assert datacenter.bmc.password not in first.output + str(first.report)
    assert [datacenter.bmc.drive(each)["Inserted"] for each in ours] == [False, True]
    page = (first.folder / "reports" / "report.html").read_text()
    assert (page.count('class="timeline pass"'), page.count('class="timeline fail"')) == (1, 1)

    ours[1].stalls = ""
    second = playbook("add_nodes")
    assert [action for action, _ in second.changes] == ["approve", "update", "approve", "eject", "stop", "delete"]
    node = onprem.api.get("/api/v1/nodes/worker-2")
    assert (node["metadata"]["labels"]["example.com/rack"], node["status"]["addresses"][0]["address"]) == (
        "12",
        "192.0.2.12",
    )
    assert ([each.boots for each in ours], len(datacenter.joiner.configs)) == ([1, 1], 1)
    assert (
        datacenter.bmc.drive(ours[1])["Inserted"],
        list(Path(datacenter.host_variables()["add_nodes_dest"]).parent.iterdir()),
    ) == (False, [])

    writes()
    assert (playbook("add_nodes").changed, writes()) == ({"onprem": 0}, [])


def test_a_sheet_and_a_web_server(playbook, onprem, tmp_path):
    host, served = onprem.host(3), tmp_path / "www"
    (tmp_path / "rack.csv").write_text(
        f"Host;MAC;BMC\r\nworker-3;{host['mac'].upper()};{host['redfish']['address']}\r\n"
    )
    web = make_server("127.0.0.1", 0, Flask(__name__, static_folder=served, static_url_path="/isos"), threaded=True)
    threading.Thread(target=web.serve_forever, daemon=True).start()
    server = {"host": "localhost", "folder": served, "url": f"http://127.0.0.1:{web.port}/isos/"}
    try:
        played = playbook(
            "add_nodes",
            add_nodes_hosts=[],
            add_nodes_csv="rack.csv",
            add_nodes_web_server=server,
            add_nodes_wait_timeout=60,
        )
    finally:
        web.shutdown()
    assert ("worker-3: joined" in played.output, "serving the image" in played.output, list(served.iterdir())) == (
        True,
        False,
        [],
    )


def test_a_host_that_cannot_be_booted_fails_the_run_after_the_other_has_joined(playbook, onprem, world, tmp_path):
    locked = VendorBmc(world.context, onprem.datacenter.servers[1], "dell")
    locked.faults.append(Fault("POST", "Reset", 400, {"error": {"message": "Locked"}}))
    way = {"username": "admin", "password": "secret", "address": locked.url.removeprefix("https://")}
    hosts, image = [onprem.host(1), onprem.host(2, redfish=way)], tmp_path / "kept.iso"
    played = playbook(
        "add_nodes", fails=True, add_nodes_hosts=hosts, add_nodes_dest=image, add_nodes_skip_checks=["machine_off"]
    )
    assert "worker-1: joined" in played.output
    assert ("eject", "worker-1") in played.changes
    assert image.exists()
    [failed] = [step for step in played.report["clusters"][0]["steps"] if step["error"]]
    assert (failed["title"], "worker-2: Could not start" in failed["error"]) == ("Boot the hosts", True)

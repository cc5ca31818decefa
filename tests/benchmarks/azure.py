"""Identities and infrastructure, beside the same writes in the order of the hypershift program."""

from __future__ import annotations

import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from sandbox import Json
from sandbox.azure.store import SECONDS_PER_OPERATION, kind_of
from sandbox.hypershift.management import BASE_DOMAIN
from sandbox.world import World

from .measure import ROUNDS, Shell

LATENCY = 0.2
PEER = Path(__file__).with_name("serial.py")
MODULES = "ansible_collections.runbook.openshift.plugins.modules"
# What cannot overlap. A group, an identity and its three credentials; then a group, the VNet and its subnet.
CRITICAL_PATH = 5 * LATENCY + LATENCY + 2 * (LATENCY + SECONDS_PER_OPERATION)
# A group, the VNet, and its two subnets in turn.
ARO_CRITICAL_PATH = LATENCY + 3 * (LATENCY + SECONDS_PER_OPERATION)
_IAM = ("resourcegroups", "userassignedidentities", "userassignedidentities/federatedidentitycredentials")


def create(world: World, shell: Shell) -> Iterator[str]:
    arm, ours, serial = world.azure.arm, [], []
    common = {"cluster": "demo", "location": "eastus2"}
    steps: dict[str, Json] = {
        "iam": {"oidc_issuer_url": world.private.issuer, "output_file": "identities.json"},
        "infra": {
            "base_domain": BASE_DOMAIN,
            "workload_identities_file": "identities.json",
            "assign_identity_roles": True,
        },
    }
    for step, options in steps.items():
        (shell.folder / f"{step}.json").write_text(json.dumps({"ANSIBLE_MODULE_ARGS": common | options}))
    command = " && ".join(f"{sys.executable} -m {MODULES}.hosted_cluster_{step} {step}.json" for step in steps)
    arm.latency = LATENCY
    for _ in range(ROUNDS):
        world.private.reset()
        seen = len(arm.requests)
        ours.append(shell.seconds(command))
        written = [each for each in arm.requests[seen:] if each["method"] == "PUT"]
        seen = len(arm.writes())
        shell.run(command)
        again = len(arm.writes()) - seen
        world.private.reset()
        replays = _as_the_program(written)
        for step, calls in replays.items():
            (shell.folder / f"{step}-calls.json").write_text(json.dumps(calls))
        serial.append(shell.seconds(" && ".join(f"{sys.executable} -P {PEER} {step}-calls.json" for step in replays)))
    mine, theirs = statistics.median(ours), statistics.median(serial)
    yield f"IAM and infra: {mine:.1f} s for {len(written)} writes; a second run sends {again}"
    yield f"  one at a time: {theirs:.1f} s, or {theirs / mine:.1f} times as long"
    yield f"  the critical path: {CRITICAL_PATH:.1f} s; ours is {mine / CRITICAL_PATH:.1f} times that"


def create_aro_infra(world: World, shell: Shell) -> Iterator[str]:
    arm, times = world.azure.arm, []
    (shell.folder / "aro.json").write_text(
        json.dumps({"ANSIBLE_MODULE_ARGS": {"cluster": "demo", "location": "eastus2"}})
    )
    arm.latency = LATENCY
    for _ in range(ROUNDS):
        world.private.reset()
        seen = len(arm.writes())
        times.append(shell.seconds(f"{sys.executable} -m {MODULES}.aro_hcp_infra aro.json"))
    ours, ratio = statistics.median(times), statistics.median(times) / ARO_CRITICAL_PATH
    yield f"aro_hcp_infra: {ours:.1f} s for {len(arm.writes()) - seen} writes"
    yield f"  the critical path: {ARO_CRITICAL_PATH:.1f} s; ours is {ratio:.1f} times that"


def _as_the_program(written: list[Json]) -> dict[str, list[Json]]:
    """Our writes as it sends them: the subnet within the VNet, which then waits for the security group."""
    calls = {kind_of(each["path"]): each for each in written}
    subnet, vnet = calls["virtualnetworks/subnets"], calls["virtualnetworks"]
    vnet["body"]["properties"]["subnets"] = [{"name": "default", **subnet["body"]}]
    order = [*_IAM, "networksecuritygroups", "virtualnetworks", "roleassignments", "privatednszones"]
    order += ["privatednszones/virtualnetworklinks", "publicipaddresses", "loadbalancers"]
    iam = [written[0], *(each for each in written if kind_of(each["path"]) in _IAM[1:])]
    rest = [each for each in written if each is not subnet and each not in iam]
    return {"iam": iam, "infra": sorted(rest, key=lambda each: order.index(kind_of(each["path"])))}

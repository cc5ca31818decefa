"""The checks of a management cluster, its operator, and a private cluster's resources."""

from ipaddress import IPv4Network
from types import SimpleNamespace

import pytest
from fake_kube import FakeKube, holding, named, outcome, statuses

from ansible_collections.runbook.openshift.plugins.module_utils._azure.builder import Builder
from ansible_collections.runbook.openshift.plugins.module_utils._azure.grants import may_assign
from ansible_collections.runbook.openshift.plugins.module_utils._azure.tags import tags_for
from ansible_collections.runbook.openshift.plugins.module_utils._clients import azure_ids as ids
from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_ids import ResourceId
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_lease import lease_check
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.versions import Version
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.group_contents import unshared_check
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.management_network import (
    find_management_network,
)
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.naming import (
    COMPONENTS,
    Naming,
)
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.roles import Assignments
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.teardown import Teardown
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.cluster import (
    pools,
    preflight,
    render,
    secrets,
)
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator import reconcile
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator.install_request import (
    IDENTITY_MODE,
    SECRET_MODE,
)
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator.installed import Installed
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.private_link import peer, status, subnet

GROUP = ResourceId("subscription", "shop-rg")
VNET = GROUP.child(ids.VNET, "shop")
NAMING = Naming("subscription", "shop", "shop-x1")


def install(flags=None, kube=None, variables=None, installed=None, **found):
    """`flags` are those that the operator is to have."""
    request = SimpleNamespace(variables=variables or {}, files={})
    known = {
        "kube": kube or FakeKube(),
        "request": request,
        "flags": flags or {},
        "installed": installed or Installed(),
    }
    return holding(reconcile._Install, **known, **found)


def test_taking_turns_needs_rights_on_leases():
    assert outcome(lease_check(FakeKube())) == ("lease_rights", "pass")
    assert outcome(lease_check(FakeKube(["delete"]))) == ("lease_rights", "fail")


@pytest.mark.parametrize(
    ("platform", "expected", "words"),
    [
        ({"type": "Azure", "azure": {"resourceGroupName": "hub"}}, "pass", "on Azure, in hub"),
        ({"type": "AWS"}, "fail", "runs on platform AWS"),
        (None, "fail", "is not OpenShift"),
    ],
)
def test_the_management_cluster_is_openshift_on_azure(platform, expected, words):
    _, check = find_management_network(
        FakeKube(infrastructures=[named("cluster", status={"platformStatus": platform})])
    )
    assert outcome(check) == ("management_platform", expected)
    assert words in check.summary


def test_an_operator_that_another_program_installs_is_left_alone():
    assert outcome(install()._unmanaged()) == ("operator_unmanaged", "pass")
    service = install(installed=Installed(flags={"managed-service": "ARO-HCP"}))
    engine = install(kube=FakeKube(deployments=[named("hypershift-addon-agent")]))
    assert outcome(service._unmanaged()) == outcome(engine._unmanaged()) == ("operator_unmanaged", "fail")


def test_the_operator_must_be_free_to_serve_azure():
    assert outcome(install({"limit-crd-install": "AWS,Azure"})._platform()) == ("operator_platform", "pass")
    assert outcome(install({"limit-crd-install": "AWS"})._platform()) == ("operator_platform", "fail")
    taken = install(installed=Installed(flags={"private-platform": "AWS"}))
    assert outcome(taken._platform()) == ("operator_platform", "fail")


def test_a_variable_of_the_operator_is_not_dropped_unless_the_task_states_it():
    installed = Installed(variables={"OWN": "1"}, environment={"OWN": "1"})
    assert outcome(install(installed=installed)._understood()) == ("operator_settings", "fail")
    assert outcome(install(installed=installed, variables={"OWN": "1"})._understood()) == ("operator_settings", "pass")


def test_the_operator_needs_a_way_to_sign_in():
    flags = dict(zip(SECRET_MODE, ("own", "credentials"), strict=True))
    stored = FakeKube(secrets=[named("own", data={"credentials": "e30="})])
    assert outcome(install()._credentials()) == ("operator_credentials", "fail")
    assert outcome(install(flags)._credentials()) == ("operator_credentials", "fail")
    assert outcome(install(flags, stored)._credentials()) == ("operator_credentials", "pass")
    assert outcome(install({IDENTITY_MODE[0]: "client"})._credentials()) == ("operator_credentials", "pass")


def test_the_program_must_know_each_flag(run_with):
    def check(*known):
        program = reconcile._Program(Version(4, 22, 0), set(known))
        run = run_with(hypershift_binary="/bin/true")
        return install({"private-platform": "Azure"}, run=run, _program=program, _side_flags={})._program_fits()

    assert outcome(check("private-platform")) == ("hypershift_program", "pass")
    assert outcome(check()) == ("hypershift_program", "fail")
    assert "does not know --private-platform" in check().summary


@pytest.mark.parametrize(("state", "expected"), [("Succeeded", {}), ("Deleting", {"not_being_deleted": "fail"})])
def test_nothing_is_built_on_a_resource_that_azure_is_deleting(state, expected, run_with):
    azure = SimpleNamespace(get=lambda _: {"properties": {"provisioningState": state}})
    builder = Builder(run_with(), azure, NAMING.owner, "eastus2")
    builder.read([VNET])
    builder.ensure(VNET, {})
    assert statuses(builder.checks()) == expected


NODE_TAG = {f"sigs.k8s.io_cluster-api-provider-azure_cluster_{NAMING.infra_id}": "owned"}
NODE = {"id": str(GROUP.child(ids.VM, "shop-abcde")), "tags": NODE_TAG}


@pytest.mark.parametrize(
    ("kind", "name", "more", "status", "if_named"),
    [
        (ids.VNET, "a", {"tags": tags_for(NAMING.owner)}, "pass", "pass"),
        (ids.VNET, "a", {"tags": tags_for("blog/blog-x2")}, "fail", "fail"),
        (ids.PUBLIC_IP, "vpn", {"tags": {"owner": "finance"}}, "fail", "pass"),
        (ids.PUBLIC_IP, "router", {"tags": {"k8s-azure-cluster-name": NAMING.infra_id}}, "pass", "pass"),
        (ids.VM, "jump", {"tags": {f"kubernetes.io_cluster.{NAMING.infra_id}-2": "owned"}}, "fail", "pass"),
        ("Microsoft.Compute/disks", "os", {"managedBy": NODE["id"].upper()}, "pass", "pass"),
        (ids.ENDPOINT, "private-router-pe", {}, "pass", "pass"),
        (ids.ENDPOINT, "database", {}, "fail", "pass"),
        (ids.PRIVATE_ZONE, "shop.hypershift.local", {}, "pass", "pass"),
        (ids.PRIVATE_ZONE, "corp.example", {}, "fail", "pass"),
    ],
)
def test_a_group_is_deleted_only_with_what_is_the_clusters_own(kind, name, more, status, if_named):
    held = [NODE, {"id": str(GROUP.child(kind, name)), **more}]
    for is_named, expected in ((False, status), (True, if_named)):
        check = unshared_check(NAMING, GROUP, held, ["shop.hypershift.local"], named=is_named)
        assert (check.id, check.status) == ("group_unshared", expected)


def test_a_group_that_still_has_nodes_when_its_turn_comes_stays(run_with):
    teardown = Teardown(run_with(skip_checks=[]), SimpleNamespace(contents=lambda _: [NODE]), NAMING)
    with pytest.raises(RunbookError, match=r"\[cluster_gone\] It still has nodes"):
        teardown._look_again(GROUP)


@pytest.mark.parametrize(
    ("name", "infra_id", "group", "expected"),
    [
        ("shop", "shop-x1", "shop-rg", "pass"),
        ("blog", "blog-x2", "blog-rg", "pass"),
        ("blog", "shop-x1", "blog-rg", "fail"),
        ("blog", "blog-x2", "SHOP-RG", "fail"),
    ],
)
def test_no_other_cluster_has_the_same_names_in_azure(name, infra_id, group, expected):
    azure = {"subscriptionID": "subscription", "resourceGroup": group}
    other = named(name, spec={"infraID": infra_id, "platform": {"azure": azure}})

    class Hosted:
        kube = FakeKube(hostedclusters=[other])

        def __str__(self):
            return "shop/shop"

    assert outcome(preflight.unique(Hosted(), "shop-x1", GROUP)) == ("cluster_unique", expected)


@pytest.mark.parametrize(
    ("size", "expected"), [("standard_d4s_v5", {}), ("Standard_D8s_v5", {"pool_settings": "warn"})]
)
def test_an_existing_pool_keeps_its_settings_with_a_warning(size, expected):
    pool = named("shop", spec={"platform": {"azure": {"vmSize": "Standard_D4s_v5"}}})
    assert statuses(holding(pools.Pools, existing=[pool], _settings={"instance_type": size}).checks()) == expected


@pytest.mark.parametrize(
    ("infra_id", "content", "expected"),
    [("shop-x1", b"new", {}), ("blog-x2", b"old", {}), ("blog-x2", b"new", {"secret_owned": "fail"})],
)
def test_only_the_clusters_own_secret_gets_other_content(infra_id, content, expected):
    secret = {"metadata": {"labels": {render.INFRA_LABEL: infra_id}}, "data": {"key": "b2xk"}}
    rendering = SimpleNamespace(settings={"infra_id": "shop-x1"}, secret=lambda _, data: {"data": data})
    hosted = SimpleNamespace(name="shop", namespace="clusters", kube=SimpleNamespace(get=lambda *_: secret))
    found = holding(
        secrets.Secrets,
        _hosted=hosted,
        _rendering=rendering,
        _live=None,
        _secrets=None,
        references={},
        checks=[],
        jobs=[],
    )
    found._given(render.PULL_SECRET, "key", content, bytes.__eq__)
    assert statuses(found.checks) == expected


@pytest.mark.parametrize(("allowed", "expected"), [(True, "pass"), (False, "fail")])
def test_assigning_roles_needs_the_right_to(allowed, expected):
    assert outcome(may_assign(SimpleNamespace(may=lambda *_: allowed), [str(GROUP)])) == ("role_rights", expected)


@pytest.mark.parametrize(("client", "expected"), [("known", {}), ("gone", {"identities_exist": "fail"})])
def test_a_role_is_assigned_only_to_an_identity_that_exists(client, expected):
    key = next(iter(COMPONENTS))
    azure = SimpleNamespace(identities=lambda *_: {"known": {"properties": {"principalId": "p"}}})
    assignments = Assignments(azure, NAMING, {"main": GROUP}, {key: client})
    assignments._principals({key: "role"})
    assert statuses(assignments.checks) == expected


@pytest.mark.parametrize(
    ("missing", "planned", "expected"),
    [([], False, "pass"), (["a.example"], True, "deferred"), (["a.example"], False, "fail")],
)
def test_a_peer_is_linked_only_to_zones_that_exist_or_will(missing, planned, expected):
    guest = SimpleNamespace(zones=[GROUP.child(ids.PRIVATE_ZONE, "a.example")], planned=planned)
    assert outcome(peer._zones_exist(guest, missing)) == ("dns_zones", expected)


@pytest.mark.parametrize(("available", "expected"), [("True", "pass"), ("False", "fail")])
def test_whether_the_control_plane_is_available(available, expected):
    cluster = {"status": {"conditions": [{"type": "Available", "status": available}]}}
    assert outcome(status._available(cluster)) == ("cluster_available", expected)


@pytest.mark.parametrize(
    ("names", "wanted", "expected"),
    [(["a"], None, "pass"), (["a", "b"], " B ", "pass"), (["a", "b"], None, "fail"), (["a"], "b", "fail")],
)
def test_the_management_vnet_must_be_unambiguous(names, wanted, expected):
    vnets = [{"name": name, "location": "eastus2"} for name in names]
    _, check = holding(subnet._NatSubnet, _options={"vnet_name": wanted})._vnet(vnets, "hub")
    assert outcome(check) == ("management_vnet", expected)


@pytest.mark.parametrize(
    ("wanted", "grow", "expected"),
    [
        ("10.0.1.0/24", False, "pass"),
        ("10.0.0.0/25", False, "fail"),
        ("10.1.0.0/24", False, "fail"),
        ("10.1.0.0/24", True, "pass"),
    ],
)
def test_the_nat_subnets_range_must_be_free_and_within_the_vnet(wanted, grow, expected):
    used = {"name": "nodes", "properties": {"addressPrefix": "10.0.0.0/24"}}
    vnet = {"name": "hub", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}, "subnets": [used]}}
    assert outcome(subnet._choose(vnet, IPv4Network(wanted), grow=grow)[1]) == ("nat_range", expected)

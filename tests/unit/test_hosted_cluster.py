"""Rendering against upstream's own output, and the rules that need no server."""

import threading
from ipaddress import IPv4Network

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.runbook.openshift.plugins.module_utils._azure import ranges
from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_ids import SUBNET, ResourceId
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError, RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.input_files import given_document
from ansible_collections.runbook.openshift.plugins.module_utils._core.jobs import Job, carry_out
from ansible_collections.runbook.openshift.plugins.module_utils._core.plan import Change
from ansible_collections.runbook.openshift.plugins.module_utils._core.wait import Waiter
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.naming import COMPONENTS, Naming
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.cluster import networks, public_name, render
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.cluster.request import (
    SUBSCRIPTIONS,
    infra_settings,
    read_settings,
)
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator.reconcile import KIND as OPERATOR
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.private_link import conditions, rules
from ansible_collections.runbook.openshift.plugins.modules.hosted_cluster import SPEC
from ansible_collections.runbook.openshift.plugins.plugin_utils._arguments import hide_contents

FIXTURES = (
    *("minimal", "complex", "marketplace", "zones", "disabled-capabilities", "kas-dns-name"),
    *("gen1", "gen2", "marketplace-gen1", "zones-gen1", "private", "oauth-loadbalancer"),
)
FILES = ("azure_creds", "infra_json", "pull_secret", "managed_identities_file", "data_plane_identities_file")


def settings_of(options):
    checked = ArgumentSpecValidator(SPEC).validate({"cluster": "any"} | options)
    assert checked.error_messages == []
    return read_settings(checked.validated_parameters)


def comparable(value):
    """Less what upstream's notes say differs, and less the label that its program adds only when it applies."""
    if isinstance(value, list):
        return list(map(comparable, value))
    if not isinstance(value, dict):
        return value
    if value.get("kind") == "Secret":
        value = {"type": "Opaque"} | value | {"data": sorted(value["data"])}
    ignored = ("status", "azureAuthenticationConfig", render.INFRA_LABEL)
    kept = {
        key: comparable(item)
        for key, item in value.items()
        if key not in ignored and (key, item) != ("topology", "Public")
    }
    return {key: item for key, item in kept.items() if item != {}}


@pytest.mark.parametrize("name", FIXTURES)
def test_rendering_equals_upstreams(upstream, name):
    folder = upstream / "hypershift" / "fixtures"
    known = yaml.safe_load((folder / "flags.yaml").read_bytes())
    assert len(known["fixtures"]) == len(FIXTURES)
    flags = dict(flag[2:].partition("=")[::2] for flag in known["fixtures"][f"{name}.yaml"]["flags"])
    options = {flag.replace("-", "_"): value for flag, value in flags.items()}
    cluster, sensitive = options.pop("name"), options.pop("render_sensitive", None) is not None
    # Upstream's made-up IDs would not pass our checks, so they go around them.
    unchecked = {SUBSCRIPTIONS: options.pop(SUBSCRIPTIONS).split(",")} if SUBSCRIPTIONS in options else {}
    unchecked |= {setting: known["inputs"]["INFRA"][key] for key, setting in render.INFRA_KEYS.items()}
    unchecked |= {"subscription_id": "fakeSubscriptionID", "tenant": "fakeTenantID"}
    settings = {"release_image": ""} | settings_of({key: options[key] for key in options.keys() - FILES}) | unchecked

    rendering, names = render.Rendering("clusters", cluster, settings), render.secret_names(cluster)
    secrets = {
        names[render.PULL_SECRET]: [".dockerconfigjson"],
        f"{cluster}-cloud-credentials": ["AZURE_SUBSCRIPTION_ID", "AZURE_TENANT_ID"],
        names[render.ETCD_KEY]: ["key"],
    }
    ours = [rendering.secret(secret, dict.fromkeys(keys, b"")) for secret, keys in secrets.items() if sensitive]
    ours += [
        rendering.cluster({field: names[field] for field in (render.PULL_SECRET, render.ETCD_KEY)}),
        *rendering.pools(),
    ]
    theirs = list(filter(None, yaml.safe_load_all((folder / f"{name}.yaml").read_bytes())))[1:]
    assert comparable(ours) == comparable(theirs)


def test_rendering_has_all_of_the_private_example(upstream):
    cluster, pool = yaml.safe_load_all((upstream / "hypershift" / "minimal-private.yaml").read_bytes())
    spec, azure = cluster["spec"], cluster["spec"]["platform"]["azure"]
    infra = (
        spec["dns"] | azure | {"infraID": "demo-x1", "region": "East US", "resourceGroupName": azure["resourceGroup"]}
    )
    options = {
        "release_image": spec["release"]["image"],
        "oidc_issuer_url": spec["issuerURL"],
        "external_dns_domain": "HCP.example.com.",
        "endpoint_access": " private",
        "endpoint_access_private_nat_subnet_id": azure["private"]["privateLink"]["natSubnetID"].lower(),
        "node_pool_replicas": "2",
        "diagnostics_storage_account_type": "managed",
    }
    settings = (
        settings_of(options)
        | infra_settings(infra, {})
        | {"subscription_id": azure["subscriptionID"], "tenant": azure["tenantID"]}
    )
    settings["workload_identities"] = azure["azureAuthenticationConfig"]["workloadIdentities"]
    rendering = render.Rendering("clusters", "demo", settings)

    def within(part, whole):
        return {key: within(part[key], whole.get(key)) for key in part} if isinstance(part, dict) and part else whole

    assert within(cluster, rendering.cluster(render.secret_names("demo"))) == cluster
    assert within(pool, rendering.pools()[0]) == pool


@pytest.mark.parametrize(
    ("typed", "canonical"),
    {
        "8192Mi": "8Gi",
        " 8 GiB": "8Gi",
        "1.5gi": "1536Mi",
        "8000M": "8G",
        "10GB": "10G",
        "8589934592": "8589934592",
    }.items(),
)
def test_a_size_is_written_as_the_operator_would(typed, canonical):
    assert settings_of({"etcd_storage_size": typed}) == {"etcd_storage_size": canonical}


@pytest.mark.parametrize(
    "options", [{"etcd_storage_size": 8}, {"etcd_storage_size": "big"}, {"network_type": "OpenShiftSDN"}]
)
def test_a_value_that_could_never_work_is_refused(options):
    with pytest.raises(InputError, match="cannot be"):
        settings_of(options)


@pytest.mark.parametrize(
    ("options", "subnet", "said"),
    [
        ({"machine_cidr": "10.0.0.0/16", "cluster_cidr": "10.132.0.0/14, fd01::/48"}, "10.0.0.0/24", "do not overlap"),
        ({"service_cidr": "10.133.0.0/16"}, "10.0.0.0/24", "cluster_cidr 10.132.0.0/14 overlaps service_cidr"),
        ({"service_cidr": "172.20.0.0/16"}, "10.0.0.0/24", "the API's own address 172.20.0.1"),
        ({"machine_cidr": "172.16.0.0/12"}, "10.0.0.0/24", "service_cidr 172.31.0.0/16 overlaps machine_cidr"),
        ({}, "10.132.0.0/24", "cluster_cidr 10.132.0.0/14 overlaps the nodes' subnet"),
        ({}, "100.64.0.0/24", "OVN-Kubernetes' own range"),
        ({"network_type": "Other"}, "100.64.0.0/24", "do not overlap"),
        ({"service_cidr": "fd02::/112"}, "10.0.0.0/24", "mix IPv4 and IPv6"),
    ],
)
def test_ranges(options, subnet, said):
    document = render.Rendering("clusters", "demo", settings_of(options) | {"infra_id": "x"}).cluster({})
    assert said in networks.ranges_check(document["spec"]["networking"], [IPv4Network(subnet)]).summary


def test_a_public_name_that_is_impossible_or_yet_to_come(run_with):
    group = "/subscriptions/s/resourceGroups/g"
    place = {"subscription_id": "s", "resource_group_name": "g", "subnet_id": group, "network_security_group_id": group}
    run = run_with(
        planned_changes=[{"kind": OPERATOR, "action": "update", "after": {"external-dns-provider": "azure"}}]
    )
    run.check_mode = True

    def statuses(made, now, **more):
        settings = place | {"infra_id": "x", "location": "eastus2", "endpoint_access": made} | more
        document = render.Rendering("clusters", "demo", settings).cluster({})
        document["spec"]["platform"]["azure"]["topology"] = now
        return [check.status for check in public_name.checks(run, None, None, document)]

    assert statuses("Public", "Public") == []
    assert statuses("Private", "PublicAndPrivate") == ["fail"]
    assert statuses("Private", "PublicAndPrivate", external_dns_domain="hcp.example.com") == ["deferred"]


def test_a_role_assignment_has_the_programs_name():
    naming = Naming("00000000-0000-0000-0000-000000000001", "demo", "demo-x1")
    assert (
        naming.assignment(naming.group(), COMPONENTS["controlPlaneOperator"]) == "1eeb9c9a-a51f-5b37-ac3b-38f7a5ddfd00"
    )


@pytest.mark.parametrize(
    ("external", "status"),
    [
        *((each, "fail") for each in ("my.example.com", "Example.COM.", "com", "apps.my.example.com")),
        *((each, "pass") for each in ("hcp.example.com", "y.example.com", "ample.com", "api.my.example.com")),
        (None, "warn"),
    ],
)
def test_shadowing(external, status):
    assert rules.shadowing("my", "example.com", external).status == status


BLOCKS = st.builds(
    lambda third, length: IPv4Network((f"10.0.{third}.0", length), strict=False),
    st.integers(0, 15),
    st.integers(21, 28),
)


@given(st.lists(BLOCKS, max_size=12))
def test_a_free_range_is_the_lowest_of_the_largest(taken):
    space = IPv4Network("10.0.0.0/20")
    candidates = (each for length in (24, 25, 26, 27) for each in space.subnets(new_prefix=length))
    assert ranges.free_range([space], taken) == next(
        (each for each in candidates if not any(map(each.overlaps, taken))), None
    )


def test_both_prefix_fields_count_and_ipv6_does_not():
    subnets = [{"addressPrefix": "10.0.0.0/24"}, {"addressPrefixes": ["fd00::/64", "10.0.1.0/24"]}]
    vnet = {"properties": {"subnets": [{"name": "x", "properties": each} for each in subnets]}}
    assert list(map(str, ranges.subnets_of(vnet))) == ["10.0.0.0/24", "10.0.1.0/24"]


def test_ready_needs_the_second_zone():
    status = {"conditions": [{"type": kind, "status": "True"} for kind in conditions.CONDITIONS]}
    assert conditions.awaited({"spec": {"baseDomain": "x"}, "status": status}) == conditions.DNS
    assert conditions.awaited({"spec": {"baseDomain": "x"}, "status": status | {"baseDomainDNSZoneID": "y"}}) is None
    assert conditions.awaited({"status": {"conditions": status["conditions"][-1:]}}) == conditions.BALANCER


def test_resource_ids():
    typed = " SUBSCRIPTIONS/AB/resourcegroups/Group/providers/microsoft.network/virtualnetworks/Net/subnets/One/ "
    found = ResourceId.of(typed, SUBNET)
    assert (
        str(found)
        == "/subscriptions/ab/resourceGroups/Group/providers/Microsoft.Network/virtualNetworks/Net/subnets/One"
    )
    with pytest.raises(InputError, match="subnets/<name>"):
        ResourceId.of(str(found.parent), SUBNET)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"secret: [", "is not JSON or YAML"),
        (b"secret", "holds no keys"),
        (b" " * 2**20 + b"secret", "larger than 1 MiB"),
        (b"[" * 9999, "is nested more than 50 levels"),
    ],
    ids=["broken", "text", "large", "deep"],
)
def test_a_file_that_cannot_be_used_is_never_quoted(tmp_path, content, said):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=said) as refusal:
        given_document({"creds": str(tmp_path / "file")}, "creds")
    assert "secret" not in str(refusal.value)


def test_content_moves_to_the_options_that_are_not_logged():
    arguments = {
        "pull_secret": {"auths": {}},
        "sa_token_issuer_private_key_path": "a\nb",
        "ssh_key": "ssh-rsa AAAA",
        "azure_creds": "~/creds",
    }
    assert list(hide_contents(SPEC, arguments)) == [
        "pull_secret_content",
        "sa_token_issuer_private_key_content",
        "ssh_key_content",
        "azure_creds",
    ]


def test_jobs_run_side_by_side_and_a_failure_stops_only_its_dependents(run_with):
    run, meeting = run_with(), threading.Barrier(2)

    def job(name, send=lambda: None, *after):
        return Job(Change("create", "thing", name, None, {}), send, after)

    def meet():
        meeting.wait(30)

    def refuse():
        raise RunbookError("Refused")

    first, second, bad = job("first", meet), job("second", meet), job("bad", refuse)
    jobs = [first, second, bad, job("skipped", lambda: None, bad), job("last", lambda: None, first, second)]
    with pytest.raises(RunbookError, match=r"^Refused\.$"):
        Waiter(run.progress, 60).finish({"all": carry_out(run, jobs)})
    assert [change.name for change in run.applied] in (["first", "second", "last"], ["second", "first", "last"])

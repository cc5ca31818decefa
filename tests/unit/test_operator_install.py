"""Reading an installed HyperShift operator, and the stand-in for the program that installs it."""

from datetime import UTC, datetime, timedelta

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_ids import ResourceId
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from ansible_collections.runbook.openshift.plugins.module_utils._core.text import timestamp
from ansible_collections.runbook.openshift.plugins.module_utils._core.versions import Version
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.azure.management_network import (
    ManagementNetwork,
)
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator import external_dns, release
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator.install_request import (
    OPTIONS,
    InstallRequest,
)
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator.installed import Installed
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.operator.sign_in import right_place
from ansible_collections.runbook.openshift.plugins.module_utils._hypershift.private_link.diagnosis import (
    operators_answer,
)
from sandbox.hypershift.manifests import address
from sandbox.hypershift.program import render

RECORDINGS = ["default", "private-creds-dns", "private-identity"]
# What no flag changes, and the stand-in leaves out.
UNSIMULATED = {
    *("affinity", "initContainers", "livenessProbe", "readinessProbe", "ports", "resources", "securityContext"),
    *("strategy", "terminationMessagePolicy"),
}
AWS_DNS = ["--external-dns-provider=aws", "--external-dns-domain-filter=a.example"]
DNS_FILE = {"tenantId": "t", "subscriptionId": "s", "resourceGroup": "g", "aadClientId": "c", "aadClientSecret": "x"}


class Applied:
    """A cluster that holds these objects."""

    def __init__(self, objects):
        self.objects = {address(each): each for each in objects}

    def get(self, resource, name):
        return self.objects.get(resource.path(name))


def simulated(value, key=None):
    if key == "data":
        return sorted(value)
    if isinstance(value, dict):
        return {key: simulated(each, key) for key, each in value.items() if key not in UNSIMULATED}
    return list(map(simulated, value)) if isinstance(value, list) else value


def titled(objects):
    return {f"{each['kind']}/{each['metadata']['name']}": simulated(each) for each in objects}


def request(**options):
    return InstallRequest.of(ArgumentSpecValidator(OPTIONS).validate(options).validated_parameters)


@pytest.fixture
def recording(upstream, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("azure-creds.json", "pull-secret.json", "ca.pem", "dns-creds.json"):
        (tmp_path / file).write_text("content")
    return yaml.safe_load((upstream / "hypershift" / "recorded" / f"install-{name}.yaml").read_bytes())


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_stand_in_renders_what_the_real_program_did(recording):
    ours, real = titled(render(["install", *recording["flags"]], "5.1")), titled(recording["objects"])
    assert {title: ours.get(title) for title in real} == real
    further = {title for title in ours.keys() - real.keys() if not title.startswith("CustomResourceDefinition")}
    assert further <= set(recording["other_objects"])


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_flags_of_the_real_program_are_read_back(recording):
    given = dict([*flag.removeprefix("--").split("=", 1), "true"][:2] for flag in recording["flags"])
    variables = dict([given.pop("additional-operator-env-vars").split("=")]) if "EXTRA" in str(given) else {}
    if "azure-private-creds" in given:
        for file in ("azure-private-creds", "pull-secret", "additional-trust-bundle", "external-dns-credentials"):
            del given[file]
        given |= {
            "azure-private-secret": "hypershift-operator-azure-credentials",
            "azure-private-secret-key": "credentials",
            "external-dns-secret": "external-dns-credentials",
            "external-dns-interval": "1m",
        }
    installed = Installed.read(Applied(recording["objects"]))
    assert (installed.flags, installed.variables) == (given, variables)
    assert (installed.strange, installed.strange_in_dns, installed.release.series) == ([], [], "5.1")


@pytest.mark.parametrize(
    ("release", "flags"),
    [
        ("4.22", []),
        ("4.22", ["--platform-monitoring=None"]),
        ("4.22", ["--enable-conversion-webhook=false"]),
        ("4.22", ["--enable-defaulting-webhook", "--slos-alerts", "--enable-admin-rbac-generation"]),
        ("4.22", [*AWS_DNS, "--external-dns-secret=own", "--external-dns-aws-zones-cache-duration=3h"]),
        ("5.1", ["--disable-capi-conversion-webhook"]),
        ("5.1", ["--enable-conversion-webhook=false", "--disable-capi-conversion-webhook"]),
    ],
)
def test_what_is_read_back_installs_the_same_again(release, flags):
    kube = Applied(first := render(["install", *flags], release))
    installed = Installed.read(kube)
    again = [f"--{name}={value}" for name, value in (installed.flags | installed.side_flags(kube)).items()]
    assert (render(["install", *again], release), installed.strange, installed.strange_in_dns) == (first, [], [])


def test_what_no_flag_would_bring_back_is_named():
    flags = ["install", "--development", *AWS_DNS, "--external-dns-role-arn=arn:aws:iam::1:role/dns"]
    objects = render(flags, "5.1")
    objects[-2]["spec"]["template"]["spec"]["containers"][0]["args"] += ["--domain-filter=b.example", "--source=pod"]
    installed = Installed.read(Applied(objects))
    assert installed.strange == ["0 replicas"]
    assert installed.strange_in_dns == [
        "argument --domain-filter of external-dns",
        "argument --source of external-dns",
        "variable AWS_SDK_LOAD_CONFIG of external-dns",
        "volume token of external-dns",
    ]


def test_a_variable_that_a_flag_writes_becomes_that_flag():
    variables = {"ENABLE_SIZE_TAGGING": 1, "ENABLE_ETCD_RECOVERY": "", "METRICS_SET": "all", "NO_PROXY": "x", "B": ""}
    wanted = request(additional_operator_env_vars=variables, enable_size_tagging=True)
    assert wanted.variables == {"B": ""}
    assert wanted.flags == {
        "private-platform": "Azure",
        "enable-size-tagging": "true",
        "enable-etcd-recovery": "false",
        "metrics-set": "All",
    }
    with pytest.raises(InputError, match="METRICS_SET contradicts metrics_set"):
        request(additional_operator_env_vars=variables, metrics_set="SRE")


def test_an_operator_that_stays_silent_is_taken_not_to_get_into_azure():
    def causes(age, **status):
        made = timestamp(datetime.now(UTC) - timedelta(seconds=age))
        metadata = {"creationTimestamp": made, "finalizers": ["hypershift.openshift.io/azure-pls-cleanup"]}
        service = {"metadata": metadata, "spec": {"loadBalancerIP": "10.0.1.5"}, "status": status}
        return [
            (each.id, "oc logs" in each.remedy) for each in operators_answer(Installed(), service, ResourceId("s", "g"))
        ]

    assert causes(90) == [("operator_sign_in", True)]
    assert causes(0) == causes(90, conditions=[{"type": "AzureInternalLoadBalancerAvailable", "status": "True"}]) == []


def test_the_operator_must_be_told_of_another_cloud():
    network = ManagementNetwork("g", "g", "s", "AzureUSGovernmentCloud")
    assert "Put AZURE_CLOUD_NAME: AzureUSGovernmentCloud" in right_place(network, "s", {}).remedy
    assert (
        right_place(network, "other", {"AZURE_CLOUD_NAME": network.cloud, "AZURE_SUBSCRIPTION_ID": "S"}).status
        == "pass"
    )


@pytest.mark.parametrize(
    ("last", "old", "program", "new", "status"),
    [
        ("4.22", "ho:4.22.0", "4.22", "ho:4.22.0", "pass"),
        ("4.22", "ho@sha256:4", "4.22", "ho@sha256:4", "pass"),
        ("4.22", "ho@sha256:4", "5.1", "ho@sha256:4", "fail"),
        ("4.22", "ho@sha256:4", "5.1", "ho@sha256:5", "pass"),
        ("4.21", "ho:4.21.0", "4.22", "ho:v4.21.9", "fail"),
        ("4.21", "ho:4.22.0", "4.22", "ho:4.22.0", "pass"),
        ("4.22", "ho:4.22.0", "4.22", "registry.example:5000/ho:5.1.0-multi", "fail"),
        ("4.22", "ho:4.22.0", "5.0", "ho:4.23", "pass"),
        ("4.22", "ho:v0.1.70", "4.22", "ho:v0.1.71", "pass"),
        ("", "ho@sha256:4", "4.22", "ho@sha256:4", "unknown"),
        ("", None, "4.22", None, "fail"),
        ("", None, "4.22", "ho:latest", "warn"),
        ("", None, "4.22", "registry.example:5000/ho", "warn"),
    ],
)
def test_the_image_is_of_the_programs_release(last, old, program, new, status):
    assert release.matching(Version.of(program), new, Version.of(last), old).status == status


@pytest.mark.parametrize(
    ("document", "lacks"),
    [
        (DNS_FILE, []),
        ({f" {key.upper()}": f"{value} " for key, value in DNS_FILE.items()}, []),
        (DNS_FILE | {"aadClientSecret": None, "useManagedIdentityExtension": True}, []),
        (
            {"tenantId": "t", "subscriptionId": "s", "clientId": "c"},
            ["resourceGroup", "aadClientId", "aadClientSecret"],
        ),
    ],
)
def test_the_keys_of_external_dns(document, lacks):
    assert external_dns.missing_keys(external_dns.tidied(document)) == lacks

"""Each way of signing in, with the real azure-identity against the simulated token endpoint."""

import json
import time
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from sandbox.pki import PEM, subject
from sandbox.processes import free_ports
from sandbox.web import Fault

pytestmark = pytest.mark.oldest


@pytest.fixture
def clusters(module):
    def names(**arguments):
        return module("cluster_info", provider="aro_hcp", query="[].name", **arguments)["query_result"]

    return names


@pytest.fixture
def secret(environment):
    return environment.pop("AZURE_SECRET")


def test_the_sdks_spelling_of_the_variables(clusters, environment, secret):
    environment |= {"AZURE_CLIENT_SECRET": secret, "AZURE_TENANT_ID": environment["AZURE_TENANT"], "AZURE_TENANT": ""}
    assert clusters() == ["aro-lab"]


def test_a_custom_endpoint_says_where_to_sign_in(clusters, environment):
    del environment["AZURE_AUTHORITY_HOST"]
    assert clusters(azure_ca_cert=environment.pop("REQUESTS_CA_BUNDLE")) == ["aro-lab"]


def test_a_certificate_by_path_and_by_content(clusters, world, secret, tmp_path):
    key = rsa.generate_private_key(65537, 2048)
    certificate = world.context.authority.sign(subject("app"), key.public_key(), timedelta(days=1))
    world.azure.arm.login.certificates.append(x509.load_pem_x509_certificate(certificate))
    both = certificate + key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "app.pem").write_bytes(both.replace(b"\n", b"\r\n"))
    assert (
        clusters(x509_certificate_path=tmp_path / "app.pem") == clusters(x509_certificate=both.decode()) == ["aro-lab"]
    )


def test_workload_identity(clusters, aro, environment, secret, tmp_path):
    (tmp_path / "token").write_text(aro.arm.login.federated_token + "\n")
    environment["AZURE_FEDERATED_TOKEN_FILE"] = str(tmp_path / "token")
    assert clusters() == ["aro-lab"]


def test_managed_identity(clusters, aro, environment, secret):
    environment |= {
        "IDENTITY_ENDPOINT": f"{aro.arm.url}/identity/token",
        "IDENTITY_HEADER": aro.arm.login.identity_header,
    }
    assert clusters(auth_source="msi") == ["aro-lab"]


def test_an_existing_az_login(clusters, aro, environment, secret, tmp_path):
    """`az` is a stand-in here, which prints a token as the real one does."""
    account = {"id": environment.pop("AZURE_SUBSCRIPTION_ID"), "isDefault": True, "environmentName": "Sandbox"}
    (tmp_path / "azureProfile.json").write_text(json.dumps({"subscriptions": [account]}))
    token = json.dumps({"accessToken": aro.arm.login.issue(), "expires_on": int(time.time()) + 3600})
    (tmp_path / "az").write_text(f"#!/bin/sh\necho '{token}'\n")
    (tmp_path / "az").chmod(0o755)
    del environment["AZURE_CLIENT_ID"]
    environment |= {"AZURE_CONFIG_DIR": str(tmp_path), "PATH": f"{tmp_path}:{environment['PATH']}"}
    assert clusters() == ["aro-lab"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"secret": "a-wrong-one"}, "Invalid client secret provided. Check tenant, client_id and secret."),
        ({"tenant": "another"}, "Check tenant"),
        ({"x509_certificate": "not a certificate"}, "must come with its private key"),
        ({"oidc_token_file_path": "/nonexistent"}, "No such file"),
        ({"subscription_id": "another"}, "Check subscription_id"),
        ({"aro_api_version": "2020-01-01"}, "Set aro_api_version"),
    ],
)
def test_one_clear_message(module, arguments, message):
    assert message in module("cluster_info", provider="aro_hcp", fails=True, **arguments)["msg"]


def test_an_unreachable_azure(module):
    nowhere = f"https://127.0.0.1:{free_ports(1)[0]}"
    result = module("cluster_info", provider="aro_hcp", cloud_environment=nowhere, authority_host=nowhere, fails=True)
    assert result["failure"]["code"] == "unreachable"
    assert "Connection refused" in result["msg"]


def test_the_sdk_is_not_allowed_to_register_a_provider(module, aro, writes):
    message = "The subscription is not registered to use namespace 'Microsoft.RedHatOpenShift'."
    aro.arm.faults.append(
        Fault("GET", "Clusters", 409, {"error": {"code": "MissingSubscriptionRegistration", "message": message}})
    )
    assert "az provider register" in module("cluster_info", provider="aro_hcp", fails=True)["msg"]
    assert writes() == []


@pytest.mark.parametrize(
    ("hidden", "package"),
    [
        ("azure.identity", "azure-identity"),
        ("azure.mgmt.redhatopenshifthcp", "azure-mgmt-redhatopenshifthcp"),
        ("azure.mgmt.compute", "azure-mgmt-compute"),
        ("kubernetes", "kubernetes"),
    ],
)
def test_a_missing_library_is_named_before_any_write(module, environment, writes, tmp_path, hidden, package):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules[{hidden!r}] = None")
    environment["PYTHONPATH"] += f":{tmp_path}"
    assert module("nodepool", name="workers", replicas=3, fails=True)["msg"].endswith(f"-m pip install {package}")
    assert writes() == []

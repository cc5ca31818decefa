import json

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._clients import ocm_signin
from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure import Azure
from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure_signin import CLOUDS, SignIn
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_config import KubeTarget
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError

pytestmark = pytest.mark.oldest

PRINCIPAL = {"AZURE_SUBSCRIPTION_ID": "s", "AZURE_CLIENT_ID": "c", "AZURE_TENANT": "t", "AZURE_SECRET": "hush"}
AAP = {"K8S_AUTH_HOST": "https://aap.example:6443", "K8S_AUTH_API_KEY": "aap-token", "K8S_AUTH_VERIFY_SSL": "False"}
KUBECONFIG = """\
clusters: [{name: c, cluster: {server: "https://file.example:6443"}}]
users:
  - name: u
    user: {token: file-token}
contexts: [{name: x, context: {cluster: c, user: u}}]
current-context: x
"""


@pytest.mark.parametrize(
    ("environment", "cloud"),
    [
        ({}, "AzureCloud"),
        ({"AZURE_CLOUD_ENVIRONMENT": ""}, "AzureCloud"),
        ({"AZURE_CLOUD_ENVIRONMENT": " azureusgovernment "}, "AzureUSGovernment"),
        ({"AZURE_CLOUD_ENVIRONMENT": "https://management.chinacloudapi.cn/"}, "AzureChinaCloud"),
        ({"AZURE_AUTHORITY_HOST": "login.microsoftonline.us"}, "AzureUSGovernment"),
    ],
)
def test_the_cloud(run_with, environment, cloud):
    assert SignIn.of(run_with(PRINCIPAL | environment)).cloud == CLOUDS[cloud]


def test_our_clouds_are_the_sdks():
    from azure.core import AzureClouds
    from azure.mgmt.core.tools import get_arm_endpoints

    theirs = {(e["resource_manager"].rstrip("/"), *e["credential_scopes"]) for e in map(get_arm_endpoints, AzureClouds)}
    assert {(cloud.endpoint, cloud.scope) for cloud in CLOUDS.values()} == theirs


def test_an_option_chooses_the_method_and_the_environments_secret_is_masked(run_with):
    run = run_with(PRINCIPAL | {"ANSIBLE_AZURE_AUTH_SOURCE": "cli"}, x509_certificate_path="/a.pem")
    assert SignIn.of(run).method == "x509_certificate_path"
    assert run.secrets == {"hush"}


def test_az_login_supplies_subscription_and_cloud(run_with, tmp_path):
    accounts = [
        {"id": "a", "environmentName": "AzureCloud"},
        {"id": "b", "environmentName": "AzureChinaCloud", "isDefault": True},
    ]
    (tmp_path / "azureProfile.json").write_text(json.dumps({"subscriptions": accounts}), encoding="utf-8-sig")
    sign_in = SignIn.of(run_with({"AZURE_CONFIG_DIR": str(tmp_path)}))
    assert (sign_in.method, sign_in.settings["subscription_id"], sign_in.cloud) == (
        "cli",
        "b",
        CLOUDS["AzureChinaCloud"],
    )
    assert SignIn.of(run_with(subscription_id="A")).cloud == CLOUDS["AzureCloud"]
    with pytest.raises(RunbookError, match="No Azure credentials"):
        SignIn.of(run_with(client_id="a principal whose secret was forgotten"))


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"AZURE_AD_USER": "u", "AZURE_PASSWORD": "p"}, "password are not supported"),
        (PRINCIPAL | {"AZURE_TENANT": " "}, "lacks tenant"),
        (PRINCIPAL | {"AZURE_CLOUD_ENVIRONMENT": "Mars"}, "cloud Mars is not known"),
        ({"ANSIBLE_AZURE_AUTH_SOURCE": "credential_file"}, "has no profile default"),
        ({"ANSIBLE_AZURE_AUTH_SOURCE": "keyring"}, "Use one of auto"),
    ],
)
def test_an_incomplete_sign_in_is_named(run_with, environment, message):
    with pytest.raises(RunbookError, match=message):
        SignIn.of(run_with(environment))


def connection(run):
    configuration = KubeTarget.of(run).configuration()
    return (
        configuration.host,
        [entry["value"] for entry in configuration.auth_settings().values()],
        configuration.verify_ssl,
    )


def test_aaps_credential_works_unchanged(run_with):
    assert connection(run_with(AAP)) == ("https://aap.example:6443", ["Bearer aap-token"], False)


def test_the_environments_token_never_goes_to_a_cluster_that_an_option_names(run_with):
    assert connection(run_with(AAP, kubeconfig_content=KUBECONFIG)) == (
        "https://file.example:6443",
        ["Bearer file-token"],
        True,
    )
    assert connection(run_with(AAP, host="other.example:6443")) == ("https://other.example:6443", [], True)


@pytest.mark.parametrize(
    "saved", [KUBECONFIG.replace("\n", "\r\n"), "\ufeff" + KUBECONFIG, f"# shop\n\n---\n{KUBECONFIG}\n\n"], ids=repr
)
def test_a_kubeconfig_as_people_save_it(run_with, tmp_path, saved):
    (tmp_path / "config").write_bytes(saved.encode())
    assert connection(run_with(kubeconfig=" ~/config "))[:2] == ("https://file.example:6443", ["Bearer file-token"])


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (KUBECONFIG.replace("file-token}", "file-token").encode(), "YAML error on line"),
        (KUBECONFIG.encode("utf-16-le"), "UTF-8"),
        (b"$ANSIBLE_VAULT;1.1;AES256\n6162\n", "encrypted by ansible-vault"),
        (b"file-token", "not a kubeconfig"),
        (b"", "cannot be used"),
        (b"#" * 5_000_000, "larger than 4 MiB"),
    ],
    ids=["broken", "utf-16 without a BOM", "vault", "text", "empty", "huge"],
)
def test_a_bad_kubeconfig_is_named_and_not_quoted(run_with, tmp_path, saved, message):
    (tmp_path / "config").write_bytes(saved)
    with pytest.raises(RunbookError, match=message) as caught:
        connection(run_with(kubeconfig="~/config"))
    assert "file-token" not in str(caught.value)


def test_proxy_variables_apply(run_with):
    proxied = {"HTTPS_PROXY": "http://proxy.example:3128", "NO_PROXY": ".internal"}
    assert KubeTarget.of(run_with(proxied, host="a.example")).configuration().proxy == "http://proxy.example:3128"
    assert not KubeTarget.of(run_with(proxied, host="a.internal")).configuration().proxy


def test_govcloud_has_its_own_sign_in_and_client(run_with):
    settings = ocm_signin.settings_of(run_with({"ROSA_TOKEN": "t"}, ocm_url="GovCloud"))
    assert settings["ocm_url"] == "https://api.openshiftusgov.com"
    assert settings["ocm_token_url"].startswith("https://sso.openshiftusgov.com/realms/")
    assert settings["ocm_client_id"] == "console-dot"


def test_a_token_option_beats_a_service_account_in_the_environment(run_with):
    settings = ocm_signin.settings_of(run_with({"RHCS_CLIENT_ID": "a", "RHCS_CLIENT_SECRET": "b"}, ocm_token="t"))
    assert (settings["ocm_client_id"], "ocm_client_secret" in settings) == ("cloud-services", False)


def test_a_saved_login_is_not_sent_to_another_site(run_with, tmp_path):
    (tmp_path / ".ocm.json").write_text('{"url": "https://api.openshift.com", "refresh_token": "t"}')
    assert ocm_signin.settings_of(run_with())["ocm_token"] == "t"
    with pytest.raises(ocm_signin.ApiError, match="No complete credentials"):
        ocm_signin.settings_of(run_with(ocm_url="govcloud"))


def test_an_answer_that_the_sdk_left_unconverted_is_read(run_with):
    azure = Azure(run_with(PRINCIPAL, cloud_environment="https://127.0.0.1:1", authority_host="https://127.0.0.1:1"))
    assert azure.read("read it", lambda: {"name": "a"}) == {"name": "a"}


def az_login(tmp_path, **account):
    own = {"id": "production", "tenantId": "t", "environmentName": "AzureCloud", "isDefault": True} | account
    (tmp_path / ".azure").mkdir(exist_ok=True)
    (tmp_path / ".azure" / "azureProfile.json").write_text(json.dumps({"subscriptions": [own]}))


def azure_profile(tmp_path, name):
    (tmp_path / ".azure").mkdir(exist_ok=True)
    text = f"[{name}]\r\nsubscription_id = staging\r\nclient_id=c\r\nsecret=hu%sh\r\ntenant=t\r\n"
    (tmp_path / ".azure" / "credentials").write_text(text, "utf-8-sig")


def test_azure_profile_beats_az_login(run_with, tmp_path):
    az_login(tmp_path)
    azure_profile(tmp_path, "staging")
    run = run_with({"AZURE_PROFILE": "staging"})
    sign_in = SignIn.of(run)
    assert (sign_in.method, sign_in.settings["subscription_id"], run.secrets) == ("secret", "staging", {"hu%sh"})


def test_the_default_profile_serves_alone_and_may_not_contradict_az_login(run_with, tmp_path):
    azure_profile(tmp_path, "default")
    assert SignIn.of(run_with()).settings["subscription_id"] == "staging"
    az_login(tmp_path)
    with pytest.raises(RunbookError, match="subscription_id staging, but 'az login' has production"):
        SignIn.of(run_with())
    assert SignIn.of(run_with(auth_source="cli")).settings["subscription_id"] == "production"


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"AZURE_PROFILE": "other"}, "has no profile other"),
        ({"AZURE_PROFILE": "staging", "AZURE_SUBSCRIPTION_ID": "s"}, "but the environment has s"),
        (PRINCIPAL | {"AZURE_TENANT_ID": "u"}, "AZURE_TENANT and AZURE_TENANT_ID have different values"),
        ({"AZURE_TENANT": "u"}, "tenant u, but 'az login' has t"),
        ({"AZURE_CLOUD_ENVIRONMENT": "AzureUSGovernment"}, "but 'az login' has AzureCloud"),
        ({"AZURE_CLIENT_ID": "c"}, "'az login' is for another account"),
        ({"AZURE_AD_USER": "u"}, "AZURE_AD_USER is not supported"),
    ],
)
def test_an_azure_setting_for_another_account_is_never_ignored(run_with, tmp_path, environment, message):
    az_login(tmp_path)
    azure_profile(tmp_path, "staging")
    with pytest.raises(RunbookError, match=message):
        SignIn.of(run_with(environment))


def test_az_login_as_the_client_that_the_environment_names(run_with, tmp_path):
    az_login(tmp_path, user={"name": "C", "type": "servicePrincipal"})
    assert SignIn.of(run_with({"AZURE_CLIENT_ID": "c"})).method == "cli"


def test_the_files_that_az_prints_for_a_service_principal(run_with):
    plain = json.dumps({"appId": "c", "displayName": "x", "password": "hush", "tenant": "t"})
    settings = SignIn.of(run_with(azure_creds_content=plain, subscription_id="s")).settings
    assert settings.items() >= {"subscription_id": "s", "tenant": "t", "client_id": "c", "secret": "hush"}.items()
    with pytest.raises(RunbookError, match="lacks subscription_id"):
        SignIn.of(run_with(azure_creds_content=plain))
    whole = dict.fromkeys(("subscriptionId", "tenantId", "clientId", "clientSecret"), "x")
    whole["resourceManagerEndpointUrl"] = "https://management.usgovcloudapi.net/"
    assert SignIn.of(run_with(azure_creds_content=json.dumps(whole))).cloud == CLOUDS["AzureUSGovernment"]


def test_terraforms_refresh_token(run_with):
    settings = ocm_signin.settings_of(run_with({"RHCS_REFRESH_TOKEN": "refresh", "RHCS_TOKEN": "access"}))
    assert settings["ocm_token"] == "refresh"


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"OCM_TOKEN": "a", "ROSA_TOKEN": "b"}, "OCM_TOKEN and ROSA_TOKEN have different values"),
        ({"OCM_TOKEN": "a", "RHCS_CLIENT_ID": "c", "RHCS_CLIENT_SECRET": "s"}, "both a token and a service account"),
        ({"OCM_TOKEN": "a", "OCM_URL": "production", "RHCS_URL": "govcloud"}, "different sites"),
        ({"OCM_KEYRING": "pass"}, "a login in a keyring"),
    ],
)
def test_an_ocm_setting_for_another_account_is_never_ignored(run_with, tmp_path, environment, message):
    (tmp_path / ".ocm.json").write_text('{"refresh_token": "stale"}')
    with pytest.raises(RunbookError, match=message):
        ocm_signin.settings_of(run_with(environment))


def test_a_context_is_chosen_by_its_server(run_with, tmp_path):
    def server(contexts, wanted, **options):
        document = {
            "current-context": "0",
            "clusters": [{"name": name, "cluster": {"server": f"https://{name}:443"}} for name in ("a", "b", "c")],
            "users": [{"name": name, "user": {"token": name}} for name in ("me", "admin")],
            "contexts": [
                {"name": str(index), "context": {"cluster": cluster, "user": user}}
                for index, (cluster, user) in enumerate(contexts)
            ],
        }
        (tmp_path / "config").write_text(json.dumps(document))
        run = run_with({"KUBECONFIG": str(tmp_path / "config")}, context_server=wanted, **options)
        return KubeTarget.of(run).configuration().host

    fleet = [("a", "me"), ("b", "me"), ("b", "me"), ("c", "me"), ("c", "admin")]
    assert server(fleet, "HTTPS://B/") == "https://b:443"
    assert server(fleet, "https://b", context="4") == "https://c:443"
    with pytest.raises(RunbookError, match="contexts of several users"):
        server(fleet, "https://c")
    for options in ({}, {"kubeconfig": str(tmp_path / "config")}):
        with pytest.raises(RunbookError, match="has no context for https://d"):
            server(fleet, "https://d", **options)
    # A kubeconfig that was given for this cluster alone may lead to it through a tunnel.
    assert server(fleet[:1], "https://d", kubeconfig=str(tmp_path / "config")) == "https://a:443"
    with pytest.raises(RunbookError, match="has no context"):
        server(fleet[:1], "https://d")

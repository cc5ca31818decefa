# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The OIDC issuer of private clusters."""

import json
import stat
from functools import partial

import jwt
import pytest
import requests

from sandbox.azure.identities import CREDENTIALS
from sandbox.kubernetes.cluster import Cluster


@pytest.fixture
def issuer(module, tmp_path):
    return partial(module, "oidc_issuer", name="payments", location="eastus2", signing_key=tmp_path / "key.pem")


def published(world, url):
    get = partial(requests.get, verify=world.context.authority.certificate, timeout=30)
    discovery = get(f"{url}/.well-known/openid-configuration").json()
    return discovery, jwt.PyJWKSet.from_dict(get(discovery["jwks_uri"]).json())


@pytest.mark.oldest
def test_its_documents_verify_a_token_of_a_real_api_server(issuer, world, writes, tmp_path):
    planned = issuer(check=True)
    assert (writes(), list(tmp_path.glob("*.pem"))) == ([], [])
    made = issuer(approved_changes=planned["changes"])
    key = tmp_path / "key.pem"
    assert (stat.S_IMODE(key.stat().st_mode), key.read_text().splitlines()[1] in json.dumps(made)) == (0o600, False)
    writes()
    assert (issuer()["changed"], writes()) == (False, [])

    cluster = world.clusters["signer"] = Cluster(world.context, "signer")
    cluster.control_plane.issuer, cluster.control_plane.signing_key = made["issuer_url"], key
    token = json.loads(cluster.token_kubeconfig("app").read_bytes())["users"][0]["user"]["token"]
    cluster.control_plane.stop_controllers()
    discovery, keys = published(world, made["issuer_url"])
    signer = keys[jwt.get_unverified_header(token)["kid"]]
    algorithms, name = discovery["id_token_signing_alg_values_supported"], discovery["issuer"]
    claims = jwt.decode(token, signer, algorithms, issuer=name, audience=name)
    assert (claims["sub"], signer.key_id) == ("system:serviceaccount:default:app", made["key_id"])


def test_a_key_is_added_and_never_replaced(issuer, world, writes, tmp_path):
    first = issuer()
    (tmp_path / "key.pem").unlink()
    writes()
    lost = issuer()
    assert (lost["key_id"], lost["status"]["signing_key"], writes(), list(tmp_path.glob("*.pem"))) == (
        None,
        "warn",
        [],
        [],
    )

    # As Notepad saves it.
    other = "\ufeff" + (world.folder / "signing.key").read_text().replace("\n", "\r\n")
    second = issuer(signing_key=None, signing_key_content=other)
    assert [key.key_id for key in published(world, first["issuer_url"])[1].keys] == [first["key_id"], second["key_id"]]

    world.private.storage.blobs["payments/payments/openid/v1/jwks"] = b"{half", '"1"'
    assert issuer(fails=True)["status"]["issuer_owned"] == "fail"


def test_what_azure_would_refuse_is_named(issuer, world, writes, tmp_path):
    assert (issuer(name="issuer", fails=True)["status"]["issuer_account"], writes()) == ("fail", [])
    assert "cannot be named 'my-issuer'" in issuer(name="My-Issuer", fails=True)["msg"]
    issuer()
    (account,) = (each for key, each in world.private.store.items.items() if key.endswith("storageaccounts/payments"))
    account["properties"]["allowSharedKeyAccess"] = False
    assert "Allow shared key access" in issuer(signing_key=world.folder / "signing.key", fails=True)["msg"]
    account["tags"] = {}
    assert issuer(signing_key=world.folder / "signing.key", fails=True)["status"]["issuer_owned"] == "fail"
    assert issuer(state="absent")["changes"] == []
    account["properties"]["allowBlobPublicAccess"] = False
    assert issuer(fails=True)["status"]["issuer_account"] == "fail"


def test_it_stays_while_anything_trusts_it(issuer, private, tmp_path):
    before, url = private.azure(), issuer()["issuer_url"]
    private.iam(oidc_issuer_url=url)
    assert private.names(CREDENTIALS)
    assert issuer(state="absent", fails=True)["status"]["issuer_unused"] == "fail"
    private.iam(state="absent")
    issuer(state="absent", management_kubeconfig=private.kubeconfig)
    assert (private.azure(), (tmp_path / "key.pem").exists()) == (before, True)

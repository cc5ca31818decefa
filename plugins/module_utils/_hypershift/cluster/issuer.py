# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether an OIDC issuer will work. Azure accepts any, and a cluster's can never be changed."""

from __future__ import annotations

from pathlib import Path

from ..._clients.https import Https
from ..._core.checks import Check, Rule
from ..._core.dicts import dig
from ..._core.errors import InputError
from ..._core.plan import Kind
from ..._core.run import Run
from ..issuer.keys import new_key, public_entry, read_signing_key

ISSUER = Rule(
    "oidc_issuer", "The issuer publishes a discovery document under its own address, and the signing key's public half."
)

KEY_OPTION = "sa_token_issuer_private_key_path"
_PUBLISH = "Publish the discovery document and the keys there first, with oidc_issuer or ccoctl."


def issuer_url(given: str | None) -> str | None:
    """As given but for spaces, since Azure compares it letter by letter."""
    url = (given or "").strip()
    if url and not url.startswith("https://"):
        raise InputError(f"oidc_issuer_url cannot be '{url}'", "Give the issuer's https:// address.")
    return url or None


def signing_key(run: Run) -> bytes | None:
    """In a plan, a key that an earlier step will create has a stand-in."""
    path = run.given_options([KEY_OPTION]).get(KEY_OPTION)
    if path and str(Path(path).resolve()) in (each["name"] for each in run.planned(Kind.SIGNING_KEY, "create")):
        return new_key(2048)
    return read_signing_key(run.params, KEY_OPTION)


def check_issuer(run: Run, url: str, key: bytes | None, ca_cert: str | None) -> Check:
    if run.planned(Kind.ISSUER_DOCUMENT, "create", "update"):
        return ISSUER.deferred("An earlier step publishes the issuer's documents.")
    return ISSUER.read(_check, Https(ca_cert, "azure_ca_cert"), url, key)


def _check(web: Https, url: str, key: bytes | None) -> Check:
    address = f"{url.rstrip('/')}/.well-known/openid-configuration"
    status, discovery = web.exchange("GET", address, repeat=True)
    if status != 200 or not str(dig(discovery, "jwks_uri")).startswith("https://"):
        return ISSUER.failed(f"{address} is no OIDC discovery document (HTTP {status}).", _PUBLISH)
    if discovery.get("issuer") != url:
        return ISSUER.failed(
            f"The issuer calls itself {discovery.get('issuer')}, not {url}, "
            "and Azure compares the two letter by letter.",
            "Use that as oidc_issuer_url, or correct the document.",
        )
    status, published = web.exchange("GET", discovery["jwks_uri"], repeat=True)
    if status != 200 or not isinstance(keys := dig(published, "keys"), list) or not keys:
        return ISSUER.failed(f"{discovery['jwks_uri']} holds no keys (HTTP {status}).", _PUBLISH)
    if not key:
        return ISSUER.passed(f"The issuer {url} publishes its keys.")
    own = public_entry(key)
    if not (matching := [each for each in keys if str(dig(each, "n")).rstrip("=") == own["n"]]):
        return ISSUER.failed(
            f"The issuer {url} does not publish the signing key, so Azure would refuse every token of the cluster.",
            "Give the private key that the issuer was made with.",
        )
    if (kid := own["kid"]) not in (each.get("kid") for each in matching):
        return ISSUER.failed(
            f"The issuer {url} publishes the signing key, but not under the ID by which the cluster's tokens name it.",
            f"Set that key's kid to {kid} in {discovery['jwks_uri']}.",
        )
    return ISSUER.passed(f"The issuer {url} publishes the signing key.")

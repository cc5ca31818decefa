"""What we advise when Resource Manager refuses a request."""

import json
from types import SimpleNamespace

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._clients.azure import _refusal

POOL = "https://127.0.0.1/subscriptions/s/providers/Microsoft.RedHatOpenShift/hcpOpenShiftClusters/c/nodePools/p"
NETWORK = "https://127.0.0.1/subscriptions/s/providers/Microsoft.Network/virtualNetworks/v"


def refused(status, code, url=POOL):
    body = {"error": {"code": code, "message": "Azure's own words"}}
    response = SimpleNamespace(text=lambda: json.dumps(body), headers={}, request=SimpleNamespace(url=url))
    return _refusal("change it", SimpleNamespace(response=response, status_code=status))


@pytest.mark.parametrize(
    ("status", "code", "url", "advice"),
    [
        (403, "AuthorizationFailed", POOL, "Assign the identity a role"),
        (403, "LinkedAuthorizationFailed", POOL, "Assign the identity a role"),
        (403, "RequestDisallowedByPolicy", POOL, "Meet that Azure Policy"),
        (403, "DenyAssignmentAuthorizationFailed", NETWORK, "No role can override"),
        (409, "ScopeLocked", POOL, "Remove that resource lock"),
        (401, "InvalidAuthenticationTokenTenant", POOL, "Check that tenant"),
        (400, "NoRegisteredProviderFound", POOL, "Set aro_api_version"),
        (400, "InvalidResourceType", POOL, "Set aro_api_version"),
        (400, "NoRegisteredProviderFound", NETWORK, "Check the location"),
    ],
)
def test_each_usual_refusal_has_its_own_next_step(status, code, url, advice):
    error = refused(status, code, url)
    assert error.remedy.startswith(advice)
    assert (error.code, "Azure's own words" in error.cause) == (code, True)


def test_a_reference_to_a_resource_that_is_being_updated_is_sent_again():
    assert refused(400, "ReferencedResourceNotProvisioned", NETWORK).code == "busy"

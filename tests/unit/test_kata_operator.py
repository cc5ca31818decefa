"""What a wait for Kata's operator says, and when it gives up."""

from types import SimpleNamespace

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._kata import olm


def pending(kind, message, catalog="READY", installed=None):
    status = {"conditions": [{"type": kind, "status": "True", "message": message}], "installedCSV": installed}
    found = {
        "subscriptions": {"metadata": {}, "spec": {"source": "redhat-operators"}, "status": status},
        "catalogsources": {"status": {"connectionState": {"lastObservedState": catalog}}},
        "clusterserviceversions": {"status": {"phase": "Succeeded"}},
    }
    return olm.operator_pending(SimpleNamespace(get=lambda resource, _: found.get(resource.plural)), "kata")


@pytest.mark.parametrize(
    ("kind", "message", "catalog"),
    [
        ("BundleUnpacking", "UnpackingInProgress", "READY"),
        ("InstallPlanPending", "RequiresApproval", "READY"),
        ("ResolutionFailed", "no operators found from catalog", "CONNECTING"),
        ("ResolutionFailed", "failed to populate resolver cache", "READY"),
    ],
)
def test_what_may_pass_is_shown(kind, message, catalog):
    assert pending(kind, message, catalog) == f"the operator is Pending ({kind}: {message})"


@pytest.mark.parametrize("kind", ["BundleUnpackFailed", "InstallPlanFailed", "ResolutionFailed"])
def test_a_failure_stops_the_wait_unless_it_is_that_of_an_update(kind):
    with pytest.raises(RunbookError, match=f"{kind}: no operators found.*create the Subscription anew"):
        pending(kind, "no operators found")
    assert pending(kind, "no operators found", installed="v1") == "the operator is starting"

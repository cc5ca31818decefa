# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The providers, by the name that the `provider` option gives them."""

from __future__ import annotations

from .._clients.azure_signin import AZURE_OPTIONS
from .._clients.kube_tunnel import TUNNEL_OPTIONS
from .._clients.ocm_signin import OCM_OPTIONS
from .._core.dicts import Json
from .._core.run import Run
from .aro_hcp.provider import AroHcp
from .base import Provider
from .hypershift.provider import HyperShift
from .rosa.provider import Rosa

PROVIDERS: dict[str, type[Provider]] = {AroHcp.name: AroHcp, Rosa.name: Rosa, HyperShift.name: HyperShift}


def provider_options(*, required: tuple[str, ...] = ("provider", "cluster")) -> Json:
    """The options that name a cluster at a provider, and those that sign in there."""
    return {
        "provider": {"type": "str", "choices": list(PROVIDERS), "required": "provider" in required},
        "cluster": {"type": "str", "required": "cluster" in required},
        "resource_group": {"type": "str"},
        **AZURE_OPTIONS,
        **OCM_OPTIONS,
        **TUNNEL_OPTIONS,
    }


def provider_of(run: Run) -> Provider:
    return PROVIDERS[run.params["provider"]](run)

# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether Azure will supply a NodePool's VMs. The operator accepts the pool regardless."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ..._clients.azure_compute import ComputeApi
from ..._core.checks import Check, Rule
from ..._core.text import listing
from .. import azure_capacity
from ..model import PoolAction

ENCRYPTION_AT_HOST = Rule(
    "encryption_at_host", "The subscription has registered encryption at host, which a NodePool uses by default."
)


def checks(compute: ComputeApi, region: str, steps: list[PoolAction], running: Mapping[str, int]) -> Iterator[Check]:
    yield from azure_capacity.checks(compute, region, steps, running)
    encrypted = [
        step.name for step in steps if step.after.get("encryption_at_host", True) and azure_capacity.adds(step, running)
    ]
    if encrypted:
        yield ENCRYPTION_AT_HOST.read(_registered, compute, encrypted)


def _registered(compute: ComputeApi, pools: list[str]) -> Check:
    if (state := compute.feature("EncryptionAtHost")) == "Registered":
        return ENCRYPTION_AT_HOST.passed("The subscription has registered encryption at host.")
    return ENCRYPTION_AT_HOST.failed(
        f"Azure would refuse every VM of {listing(pools)}: the feature Microsoft.Compute/EncryptionAtHost is {state}.",
        "Run 'az feature register --namespace Microsoft.Compute --name EncryptionAtHost' and wait until it is "
        "Registered, or turn encryption_at_host off for a new pool.",
    )

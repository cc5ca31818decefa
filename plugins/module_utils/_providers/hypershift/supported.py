# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The minor releases that the HyperShift operator supports."""

from __future__ import annotations

import json

from ..._clients.kube import CONFIG_MAPS, Kube
from ..._core.checks import Check, Rule
from ..._core.dicts import dig
from .releases import minor_of

SUPPORTED = Rule("release_supported", "The HyperShift operator supports the minor release.")

MOST_SKEW = 3


def supported_check(kube: Kube, version: str) -> Check:
    published = dig(kube.get(CONFIG_MAPS.within("hypershift"), "supported-versions"), "data", "supported-versions")
    if not published:
        return SUPPORTED.warned(
            "The HyperShift operator has not said which releases it supports.", "Check that its pods are running."
        )
    series = sorted(json.loads(published)["versions"], key=minor_of)
    if minor_of(version) in map(minor_of, series):
        return SUPPORTED.passed(f"The HyperShift operator supports release {version}.")
    return SUPPORTED.failed(
        f"The HyperShift operator supports {series[0]} to {series[-1]}, and not {version}.",
        "Give one of those, or upgrade the operator first.",
    )

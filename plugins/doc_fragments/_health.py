# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options of the health checks."""

from __future__ import annotations

_TARGET = r"""
  target_version:
    description:
      - Also find out what would stop an upgrade to this version. It is a release such as V(4.20.8), a minor version
        such as V('4.20') in quotes, or V(latest_patch).
      - A minor version means the newest of its releases that is recommended for the cluster.
    type: raw
"""
_PRESENT = r"""
  alerts:
    description:
      - How to reach the alerts. V(route) sends the user's token to the Route C(thanos-querier). V(port_forward) needs
        no token, but the right to C(pods/portforward) in C(openshift-monitoring).
      - V(auto) tries both in that order. V(skip) leaves the check out.
    type: str
    choices: [auto, route, port_forward, skip]
    default: auto
  end_of_life:
    description: The last day of support for a minor version, if your subscription has another date than the usual one.
      Put each version in quotes.
    type: dict
  rotated_certificates:
    description: Whether to check the certificates that OpenShift renews by itself, too. That needs the right to list
      Secrets, which shows their keys.
    type: bool
    default: false
requirements:
  - cryptography >= 42.0.0
"""


class ModuleDocFragment:
    DOCUMENTATION = "options:" + _TARGET + _PRESENT
    WITHOUT_TARGET = "options:" + _PRESENT

# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Preconditions that each provider judges by its own service's limits."""

from __future__ import annotations

from .._core.checks import Rule

POOL_NAME = Rule("pool_name", "The service accepts the name of a new pool.")
POOL_LIMITS = Rule("pool_limits", "Counts, disk, subnet, labels and taints are within the service's limits.")
INSTANCE_TYPE = Rule("instance_type", "The service supports the VM size.")

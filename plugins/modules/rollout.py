#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: rollout
short_description: Decide which clusters of a fleet change, in which order, and when to stop
version_added: 0.2.0
description:
  - The role C(runbook.openshift.production) calls this at each step of a rollout. It decides from the record of the
    run, which C(no_log) does not affect.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  step:
    description:
      - V(planned), after a host's plan, makes the host wait for its turn if the plan has changes. It then fails if one
        of the findings that M(runbook.openshift.check) has recorded is O(fail_on) or worse.
      - V(refused), in a C(rescue) section, records why a host's plan has failed.
      - V(order), once, begins the rollout and chooses the canaries. A host that has not come through its plan counts
        as failed.
      - V(admit) says whether a host may be changed. No other host may until every canary has passed.
      - V(verified) judges an admitted host, as M(runbook.openshift.verdict) does. A host that leaves the play before
        that has failed.
      - V(failed), in a C(rescue) section, records the failure of an admitted host and counts it.
      - V(end) fails a host that was counted.
    type: str
    required: true
    choices: [planned, refused, order, admit, verified, failed, end]
  canary:
    description: For V(planned) and V(refused), the hosts to change first, as a pattern.
    type: str
    default: ""
  stage:
    description: For V(planned) and V(refused). With V(canary) the host changes only if it is a canary, with V(rollout)
      it is no canary, and with V(all) it may be either.
    type: str
    default: all
  max_failures:
    description: For V(admit), how many hosts may have failed. A failed canary always stops the rollout.
    type: int
    default: 0
  fail_on:
    description: For V(planned) and V(verified), the status of a finding from which on the host fails.
    type: str
    choices: [warn, unknown, fail, never]
    default: never
  drift_fails:
    description: For V(verified), whether a difference from the declared state is V(fail), and not V(warn).
    type: bool
    default: false
extends_documentation_fragment:
  - runbook.openshift._behaviour.accepted
attributes:
  action:
    description: Runs on the control node.
    support: full
  check_mode:
    description: No host waits for a turn.
    support: full
"""

EXAMPLES = r"""
- name: Choose the canary and the order of the others
  runbook.openshift.rollout:
    step: order
  run_once: true
"""

RETURN = r"""
changing:
  description: Whether the host waits for its turn.
  type: bool
  returned: with O(step=planned)
canaries:
  description: The hosts to change first.
  type: list
  elements: str
  returned: with O(step=order)
rest:
  description: The other hosts to change, in the inventory's order.
  type: list
  elements: str
  returned: with O(step=order)
admitted:
  description: False once the rollout has stopped.
  type: bool
  returned: with O(step=admit)
is_canary:
  description: Whether the host is a canary.
  type: bool
  returned: with O(step=admit)
"""

from ..module_utils._core.accepted import ACCEPTED_OPTIONS

# The work is done by the action plugin of this name.
SPEC = {
    "step": {
        "type": "str",
        "required": True,
        "choices": ["planned", "refused", "order", "admit", "verified", "failed", "end"],
    },
    "canary": {"type": "str", "default": ""},
    "stage": {"type": "str", "default": "all"},
    "max_failures": {"type": "int", "default": 0},
    "fail_on": {"type": "str", "choices": ["warn", "unknown", "fail", "never"], "default": "never"},
    "drift_fails": {"type": "bool", "default": False},
    **ACCEPTED_OPTIONS,
}

# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What all modules that look, and all that change, have in common."""

from __future__ import annotations


class ModuleDocFragment:
    INFO = r"""
options:
  query:
    description: A JMESPath expression, as for C(az --query). Its value is returned as C(query_result).
    type: str
  fail_on:
    description: The task fails if a check has this status or a worse one. In check mode V(unknown) does not count.
    type: str
    choices: [warn, unknown, fail, never]
    default: never
  cluster_id:
    description: The cluster's own ID, from C(spec.clusterID) of its ClusterVersion. A cluster with another is refused.
      Defaults to the variable C(openshift_cluster_id).
    type: str
attributes:
  check_mode:
    description: Only reads.
    support: full
  diff_mode:
    description: Has nothing to show in diff mode.
    support: N/A
notes:
  - Also returns C(checks), each with C(id), C(status), C(summary), C(remedy) and C(evidence), and C(verdict), their
    worst status. Without O(fail_on), a failed check does not fail the task.
"""

    ACCEPTED = r"""
options:
  accepted:
    description: Findings that are known and accepted. Until its day has passed, such a finding has the status V(pass),
      and keeps its own status in C(evidence.accepted).
    type: list
    elements: dict
    default: []
    suboptions:
      check:
        description: The id of the check.
        type: str
        required: true
      objects:
        description: Accept the finding only for these names of its C(evidence.objects). A name may contain C(*).
          Without this option, every present and future finding of the check is accepted.
        type: list
        elements: str
      reason:
        description: Why it is accepted. The report shows this.
        type: str
        required: true
      until:
        description: The last day on which it is accepted, in UTC, as in V(2027-03-31).
        type: raw
        required: true
"""

    CHANGE = r"""
options:
  skip_checks:
    description: The ids of preconditions that are not to stop the task. They are still reported, as warnings.
    type: list
    elements: str
    default: []
  wait_timeout:
    description: The seconds that the task may wait in all. Past them it fails, and running it again resumes the wait.
    type: int
    default: 4200
  approved_changes:
    description: The C(changes) of an approved run in check mode. The task then refuses any other, and chooses as that
      run did. Defaults to this host's in the report that the variable C(openshift_approved_plan) names.
    type: list
    elements: dict
  approved_scope:
    description: The C(scope) that the approved run returned. The task then refuses another cluster, and any waiver that
      is not in it. Defaults to that of the report that C(openshift_approved_plan) names.
    type: dict
    suboptions:
      ids:
        description: For each kind of ID, such as C(cluster_id), the list of those that the plan was made for.
        type: dict
      waivers:
        description: The waivers, as in V(skip_checks=quota) or V(allow_local_data).
        type: list
        elements: str
      digest:
        description: The plan's digest, for the report.
        type: str
  require_plan:
    description: Whether to refuse every change unless there is an approved plan. Check mode still makes the plan.
      Defaults to the variable C(openshift_require_plan).
    type: bool
    default: false
  deadline:
    description: A time with its zone, as in V(2027-03-06T04:00+01:00), after which no change is started. A change that
      has begun is finished. Defaults to the variable C(openshift_deadline).
    type: str
  cluster_id:
    description: The cluster's own ID, from C(spec.clusterID) of its ClusterVersion. A cluster with another is refused.
      Defaults to the variable C(openshift_cluster_id).
      A task that works only in Azure, on a management cluster or on files has no ID to compare.
    type: str
attributes:
  check_mode:
    description: Runs the same preconditions and returns the same plan, and sends no write.
    support: full
  diff_mode:
    description: Shows each change, before and after.
    support: full
notes:
  - Also returns C(changes), each with C(action), C(kind), C(name), C(before) and C(after); the preconditions as
    C(checks) and C(verdict); C(progress), the lines that it printed; and, if there are changes, C(scope) with the
    C(ids) of what it works on and its C(waivers). A failure adds C(failure.code), and
    C(failure.unreadable) if a service could not be asked.
"""

    WAIT = r"""
options:
  wait:
    description: Whether to wait until the result is really there.
    type: bool
    default: true
"""

    PLANNED_CLUSTER = r"""
options:
  planned_cluster:
    description: For check mode, the C(planned_cluster) that M(runbook.openshift.aro_hcp_cluster) or
      M(runbook.openshift.hosted_cluster) returned. The task then plans for that cluster, which does not exist yet.
      A real run ignores it.
    type: dict
"""

    PLANNED = r"""
options:
  planned_changes:
    description: For check mode, the C(changes) that earlier tasks returned. A check that needs them is then
      V(deferred), and they are not listed again. A real run ignores it.
    type: list
    elements: dict
    default: []
"""

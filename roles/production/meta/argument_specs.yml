---
argument_specs:
  main:
    short_description: Change one cluster of a fleet, and verify it
    description:
      - Unless the rollout has stopped, it makes the cluster what its variables declare, and audits it. A failure is
        recorded, and counted. The playbook C(production) runs its task file C(preflight) on every cluster first, and
        this on the canary and then on each batch.
    options:
      production_canary:
        description: The hosts that have to be changed and found healthy first, as a pattern. They are judged even if
          they have nothing to change. Defaults to the first host that has a change planned.
        type: str
      production_batch_size:
        description: How many clusters change at a time after that, as a number or a share.
        type: str
        default: 25%
      production_max_failures:
        description: How many clusters may fail, in the preflight or later, before no more are changed. A failed
          canary always stops the rest.
        type: int
        default: 0
      production_stage:
        description: V(canary) stops after the canary, and V(rollout) has none.
        type: str
        choices: [all, canary, rollout]
        default: all
      production_fail_on:
        description: The status of a finding from which on a changed cluster counts as failed.
        type: str
        choices: [warn, unknown, fail, never]
        default: unknown
      production_audit_unchanged:
        description: Whether to audit the clusters that have nothing to change, too. The playbook C(upgrade) does not.
        type: bool
        default: true
      openshift_approved_plan:
        description: The C(report.json) of a run with C(--check), or V(artifact:NAME). Any change that it does not
          have is refused.
        type: str

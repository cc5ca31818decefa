---
minor_changes:
  - >-
    The new modules ``check`` and ``change`` record your own findings and changes. ``openshift_extra_checks`` and
    ``openshift_extra_steps`` name your roles, and the lookup ``kubeconfig`` gives their tasks the host's sign-in.
  - >-
    The bundle carries your own playbooks, roles, collections and variables, and lists what it withheld in
    ``WITHHELD.md``.
  - >-
    ``aap/`` has an inventory source for each provider, a nightly audit, and a ``requirements.yml``. Each job template
    gets only the credentials that it needs, and the rollout's report is also written after a failure.
  - >-
    ``openshift_limit`` limits a run to some clusters. Unlike AAP's own limit, it works in a job with slices.
bugfixes:
  - >-
    A survey's defaults no longer overwrite the inventory. The surveys ask for variables that begin with ``survey_``,
    and a blank answer means the inventory's value. Run ``aap/configure.yml`` again to get the new surveys.
  - >-
    The bundle withholds a value that comes from a lookup, or that it cannot show to be no secret.

---
argument_specs:
  main:
    short_description: Run your own roles as steps that are planned, approved and reported
    description:
      - Runs each role in check mode to plan it, and then for real. A role declares each of its changes with
        M(runbook.openshift.change). A task that declares nothing is in no plan, and no approval holds it back.
    options: &options
      openshift_extra_steps:
        description: The names or the paths of your roles, in the order in which they run.
        type: list
        elements: str
        required: true
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options

---
argument_specs:
  main:
    short_description: Pack one archive for a customer without internet
    description:
      - Runs M(runbook.openshift.bundle) once, on the control node, for the whole inventory.
    options:
      bundle_dest:
        description: The archive.
        type: path
        default: runbook-openshift-bundle.tar.gz
      bundle_playbooks:
        description: The playbooks that its guide offers.
        type: list
        elements: str
        default: [audit, production]
      bundle_own_playbooks:
        description: The files of your own playbooks. Each gets a line in the guide, and a job template for AAP.
        type: list
        elements: str
        default: []
      bundle_roles:
        description: The names or the paths of your own roles. Those in C(openshift_extra_checks) and
          C(openshift_extra_steps) are carried anyway.
        type: list
        elements: str
        default: []
      bundle_collections:
        description: The names of installed collections to carry, such as V(kubernetes.core). Their Python packages are
          not added.
        type: list
        elements: str
        default: []
      bundle_variables:
        description: Your own variables that hold no secret. A name may contain C(*). Those that a carried role's
          argument spec has without C(no_log) count too. A value from a vault or a lookup, or under a name like that of
          a password, is withheld all the same.
        type: list
        elements: str
        default: []
      bundle_skip_checks:
        description: The ids of preconditions that are not to stop the packing.
        type: list
        elements: str
        default: []
      bundle_wait_timeout:
        description: The seconds that the download of the Python packages may take.
        type: int
        default: 4200
      bundle_python_version:
        description: The customer's Python, as in V(3.12). Defaults to the one that runs Ansible here.
        type: str
      bundle_platforms:
        description: The wheels' platforms, as pip names them. Defaults to this machine's.
        type: list
        elements: str
        default: []
      bundle_boot_sdks:
        description: Whether to add the packages for booting on vSphere and OCI.
        type: bool
        default: false
      report_title:
        description: The title of the guide and of the customer's reports.
        type: str
      report_customer:
        description: The customer's name.
        type: str
      report_logo:
        description: A picture for the reports.
        type: path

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

---
minor_changes:
  - >-
    Large lists, such as a cluster's pods, are fetched from the Kubernetes API compressed with gzip.
  - >-
    On Linux and a local connection, modules run in a fork of Ansible's worker process, which saves most of a task's
    CPU time. Set ``openshift_separate_python`` to ``true`` to start a Python for each module.
  - >-
    With ``-vvv``, or with ``RUNBOOK_TRACE=FILE`` in the environment, each request to a service gives one line of
    trace.
  - >-
    The default of ``wait_timeout``, and of each role's variable for it, is 4200 seconds. So a task outlasts the
    hour after which ARO HCP gives up, and can show the service's message.
  - >-
    New guard. A role stops if one of its dictionaries of options, such as ``private_cluster_options``, sets ``state``,
    which could destroy a cluster without the confirming variable. To choose the state yourself, call the module.
bugfixes:
  - >-
    Under ``no_log``, ``audit`` fails for a cluster with findings, and ``production`` makes its changes. The report
    shows the status of such a task, and none of its values.
  - >-
    The report of an interrupted run has the changes that the services had accepted.
  - >-
    A refusal that a proxy in front of the Kubernetes API gives in plain text is shown.

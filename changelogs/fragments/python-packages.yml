---
minor_changes:
  - >-
    Each runbook has a requirements file of its own: ``requirements-aro-hcp.txt``, ``requirements-rosa.txt``,
    ``requirements-private-cluster.txt`` and ``requirements-add-nodes.txt``. ``requirements.txt`` still has the
    packages of all four. The error for a missing library names the file to install.
  - >-
    A monitoring config may hold 200,000 values, as other YAML input may.

---
# For a real cluster, and off unless RUNBOOK_LIVE_VM_SIZE is set. docs/sandbox.md says how to run it.
scenario:
  name: live
  test_sequence:
    - converge

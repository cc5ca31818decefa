---
# Shared by all scenarios. Run one with: tests/sandbox/run -- molecule test -s rosa
# A scenario has a play for each role that works on its cluster. No play undoes an earlier one, so that the second run
# changes nothing. What holds only until a later play has run is tagged molecule-idempotence-notest.
prerun: false
ansible:
  cfg:
    defaults:
      internal_poll_interval: 0.02
  executor:
    args:
      ansible_playbook:
        - --inventory=${ANSIBLE_INVENTORY}
scenario:
  test_sequence:
    - converge
    - idempotence

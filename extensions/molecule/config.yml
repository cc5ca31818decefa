---
# Shared by all scenarios. Run one with: tests/sandbox/run -- molecule test -s nodepools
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

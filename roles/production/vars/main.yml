---
__production_failed: "{{ groups.runbook_failed | default([]) }}"
__production_changing: "{{ ansible_play_hosts_all | select('in', groups.runbook_changing | default([])) | list }}"
__production_named: "{{ query('ansible.builtin.inventory_hostnames', production_canary | default('!all', true)) }}"
__production_canaries: "{{ __production_changing | select('in', __production_named) | list or __production_changing[:1] }}"
__production_stopped: >-
  {{ __production_failed | length > production_max_failures | int
     or __production_failed | intersect(groups.runbook_canary | default([])) | length > 0 }}

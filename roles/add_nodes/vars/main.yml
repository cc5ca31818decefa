---
__add_nodes_common:
  hosts: "{{ add_nodes_hosts | default([], true) }}"
  hosts_csv: "{{ add_nodes_csv | default('') }}"
  hosts_csv_ignore: "{{ add_nodes_csv_ignore | default([], true) }}"
  nodes_config: "{{ add_nodes_config | default('') }}"
  host_defaults: "{{ add_nodes_defaults | default({}, true) }}"
  skip_checks: "{{ add_nodes_skip_checks }}"
  wait_timeout: "{{ add_nodes_wait_timeout }}"
__add_nodes_unbooted: "{{ __add_nodes_booted.hosts | default([]) | selectattr('state', 'eq', 'failed') | map(attribute='hostname') | list }}"
__add_nodes_copying: "{{ add_nodes_web_server is defined and __add_nodes_built.applied }}"
__add_nodes_copy: "{{ add_nodes_web_server.folder }}/runbook-openshift-{{ inventory_hostname }}"
__add_nodes_token: "{{ (lookup('ansible.builtin.file', __add_nodes_built.dest ~ '.json') | from_json).token }}"
__add_nodes_url: "{{ add_nodes_web_server.url | trim | trim('/') }}/runbook-openshift-{{ inventory_hostname }}/{{ __add_nodes_token }}.iso"

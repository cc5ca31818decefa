---
__remove_nodes_cluster: "{{ openshift_cluster | default(inventory_hostname, true) | trim | lower }}"
__remove_nodes_listed:
  hosts: "{{ add_nodes_hosts | default([], true) }}"
  hosts_csv: "{{ add_nodes_csv | default('') }}"
  hosts_csv_ignore: "{{ add_nodes_csv_ignore | default([], true) }}"
  nodes_config: "{{ add_nodes_config | default('') }}"

---
# Every runbook, each where its group has hosts.
- name: Run the ARO HCP lab
  ansible.builtin.import_playbook: aro_hcp_lab.yml

- name: Add infra nodes on ROSA
  ansible.builtin.import_playbook: infra_nodes.yml

- name: Create the private clusters
  ansible.builtin.import_playbook: private_cluster.yml

- name: Add the on-premises nodes
  ansible.builtin.import_playbook: add_nodes.yml

---
# ansible-playbook configure.yml -e aap_hostname=aap.example.com -e @token.yml
- name: Configure Ansible Automation Platform for runbook.openshift
  hosts: localhost
  gather_facts: false
  vars_files:
    - vars/settings.yml
    - vars/credential_types.yml
    - vars/inventory_sources.yml
    - vars/templates.yml
  tasks:
    - name: Create the credential types, the inventory sources, the job templates, the workflow and the schedule
      ansible.builtin.include_role:
        name: infra.aap_configuration.dispatch

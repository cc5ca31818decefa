---
# For configure.yml: ansible-galaxy collection install -r requirements.yml
# The two of the namespace ansible come from Red Hat's Automation Hub.
collections:
  - name: infra.aap_configuration
    version: ">=3.0.0"
  - name: ansible.controller
  - name: ansible.platform

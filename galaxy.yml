---
namespace: runbook
name: openshift
version: 0.2.0
readme: README.md
authors:
  - The runbook.openshift contributors
description: OpenShift runbooks as modules, roles and playbooks that check before they change, and report what they did.
license:
  - GPL-3.0-or-later
tags:
  - cloud
  - infrastructure
  - azure
  - kubernetes
  - openshift
# Galaxy demands an address here. Replace it when the repository has a public home.
repository: https://example.com/runbook.openshift
build_ignore:
  # All that is hidden, except .ansible-lint, which Galaxy's importer heeds.
  - .[!a]*
  - .ansible
  - "*/.*"
  - "*__pycache__*"
  - "*.tar.gz"
  - Makefile
  - pyproject.toml
  - extensions
  - reports
  - images
  - tests
  - tools

---
# Beside this file, put the collection's tarball as runbook-openshift.tar.gz, and the oc of your clusters' release.
# For private clusters, also put hypershift there, and add it below as oc is added.
# Then: ansible-builder build --tag runbook.openshift --build-arg EE_BASE_IMAGE=<your AAP's minimal image>
version: 3
images:
  base_image:
    name: ee-minimal-rhel9:latest
options:
  package_manager_path: /usr/bin/microdnf
dependencies:
  galaxy:
    collections:
      - {name: collections/runbook-openshift.tar.gz, type: file}
  system:
    - rsync
additional_build_files:
  - {src: runbook-openshift.tar.gz, dest: collections}
  - {src: oc, dest: programs}
additional_build_steps:
  append_final:
    - COPY --chmod=0755 _build/programs/oc /usr/local/bin/oc

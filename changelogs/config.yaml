---
title: runbook.openshift
changelog_filename_template: ../CHANGELOG.rst
changelog_nice_yaml: true
changes_file: changelog.yaml
changes_format: combined
keep_fragments: false
notesdir: fragments
prelude_section_name: release_summary
sections:
  - [major_changes, What Is New]
  - [breaking_changes, Runs That Now Stop]
  - [minor_changes, Minor Changes]
  - [deprecated_features, Deprecated Features]
  - [removed_features, Removed Features]
  - [security_fixes, Security Fixes]
  - [bugfixes, Bugfixes]
  - [known_issues, Known Issues]

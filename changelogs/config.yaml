---
title: runbook.openshift
changelog_filename_template: ../CHANGELOG.rst
changelog_nice_yaml: true
changes_file: changelog.yaml
changes_format: combined
keep_fragments: false
notesdir: fragments
prelude_section_name: release_summary

---
minor_changes:
  - >-
    Every run ends with a summary of its changes, its verdict and what needs attention. A finding is printed once, and
    passing checks are only counted unless the run has ``-v``.
  - >-
    The HTML report begins with the cluster's health, the changes and who has to act. Checks have titles and are grouped
    by subject. A plan also writes ``plan.html``, a form to sign.

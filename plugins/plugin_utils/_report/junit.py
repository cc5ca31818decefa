# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The report as JUnit XML: a suite for each cluster, and a case for each check and each stop."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...module_utils._core.checks import STATUSES
from ...module_utils._core.text import one_line
from .view import ClusterView


def render(title: str, clusters: list[ClusterView], fail_on: str) -> str:
    """What is not in order, but is below `fail_on`, counts as skipped."""
    failing = STATUSES[STATUSES.index(fail_on) :] if fail_on in STATUSES else ()
    root = Element("testsuites", name=one_line(title))
    for cluster in clusters:
        suite = SubElement(root, "testsuite", name=one_line(cluster.name))
        for finding in (*cluster.stops, *cluster.checks):
            name = one_line(f"{finding.get('id', 'run')}: {finding['summary']}")
            case = SubElement(suite, "testcase", classname=one_line(cluster.name), name=name)
            if (status := finding["status"]) not in ("pass", "deferred"):
                tag = "skipped" if status not in failing else "error" if status == "unknown" else "failure"
                outcome = SubElement(case, tag, message=one_line(f"{status}: {finding['summary']}"))
                outcome.text = one_line(finding["remedy"])
    for element in (root, *root):
        for attribute, tag in {
            "tests": "testcase",
            "failures": "failure",
            "errors": "error",
            "skipped": "skipped",
        }.items():
            element.set(attribute, str(len(list(element.iter(tag)))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'

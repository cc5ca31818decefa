# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The AAP configuration of a bundle. AAP refuses a job template whose playbook the project lacks."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from .._core.dicts import Json
from .._core.errors import needs


def playbooks_for_workflow(chosen: Collection[str]) -> list[str]:
    return ["merge_reports"] if {"audit", "production"} <= set(chosen) else []


def configuration(whole: bytes, ours: Collection[str], own: Collection[str]) -> str:
    with needs("PyYAML"):
        import yaml

    source: Json = yaml.safe_load(whole)
    by_playbook = {Path(each["playbook"]).stem: each for each in source["controller_templates"]}
    templates = [template for name, template in by_playbook.items() if name in ours]
    # It has no survey, and the rights to change a cluster.
    model = by_playbook["cluster_access"]
    for_own = [{"name": f"OpenShift {name}", "description": name, "playbook": f"playbooks/{name}.yml"} for name in own]
    templates += [model | each for each in for_own]
    names = {each["name"] for each in templates}

    def has_its_jobs(nodes: list[Json]) -> bool:
        return all(node["unified_job_template"] in names for node in nodes if "unified_job_template" in node)

    kept = {
        "controller_templates": templates,
        "controller_workflows": [
            each for each in source["controller_workflows"] if has_its_jobs(each["simplified_workflow_nodes"])
        ],
        "controller_schedules": [each for each in source["controller_schedules"] if has_its_jobs([each])],
    }
    return str(yaml.safe_dump(kept, sort_keys=False, explicit_start=True))

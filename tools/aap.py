"""Write aap/: a job template and a wrapper for each playbook, with surveys from the roles' argument specs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from tools.reference import ROOT, prose

Doc = dict[str, Any]

BANNER = "---\n# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.\n"
PLAYBOOKS = sorted(path.stem for path in (ROOT / "playbooks").glob("*.yml"))
# An answer beats every host's own variable. So a survey asks only for what belongs to a run, never to a cluster.
SURVEYS = {
    "add_nodes": ["add_nodes_boot_again", "add_nodes_skip_checks", "add_nodes_wait_timeout"],
    "aro_hcp_lab": ["nodepools_skip_checks", "nodepools_wait_timeout"],
    "audit": ["audit_fail_on", "audit_drift"],
    "bundle": ["bundle_dest", "bundle_playbooks", "bundle_python_version"],
    "infra_nodes": ["infra_nodes_rollback_on_timeout", "infra_nodes_skip_checks", "infra_nodes_wait_timeout"],
    "lab_teardown": ["private_cluster_confirm_destroy"],
    "nodepools": [
        *("nodepool_replace_pool", "nodepool_replace_name", "nodepool_replace_instance_type", "nodepool_replace_undo"),
        *("nodepool_replace_allow_unmanaged_pods", "nodepool_replace_allow_local_data"),
        *("nodepool_replace_allow_unmanaged_pods_namespaces", "nodepool_replace_allow_local_data_namespaces"),
        *("nodepool_upgrade_version", "nodepool_upgrade_pools", "nodepool_upgrade_agree_to_version_gates"),
        *("nodepools_prune", "nodepools_soak_seconds", "nodepools_skip_checks", "nodepools_wait_timeout"),
    ],
    "private_cluster": ["private_cluster_skip_checks", "private_cluster_wait_timeout"],
    "private_cluster_destroy": ["private_cluster_confirm_destroy", "private_cluster_wait_timeout"],
    "production": ["production_canary", "production_batch_size", "production_max_failures", "production_fail_on"],
}
# A choice needs an answer, and this one's default is another variable.
_DEFAULTS = {"audit_fail_on": "unknown"}


def question(variable: str) -> Doc:
    specs = [
        yaml.safe_load(path.read_bytes())["argument_specs"]["main"]
        for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml"))
    ]
    option = next(spec["options"][variable] for spec in specs if variable in spec["options"])
    default, choices = option.get("default", _DEFAULTS.get(variable, "")), option.get("choices")
    asked = {
        "variable": variable,
        "question_name": variable.replace("_", " ").capitalize(),
        "question_description": prose(option["description"]).replace("`", ""),
    }
    if option["type"] == "bool":
        choices, default = ["true", "false"], str(default).lower()
    if choices:
        return asked | {"type": "multiplechoice", "choices": choices, "default": default, "required": True}
    if option["type"] == "int":
        return asked | {"type": "integer", "min": 0, "max": 86400, "default": default, "required": True}
    text = ", ".join(default) if isinstance(default, list) else default
    return asked | {"type": "text", "default": text, "required": bool(text)}


def survey(playbook: str) -> Doc:
    if playbook not in SURVEYS:
        return {}
    spec = {"name": playbook, "description": "", "spec": list(map(question, SURVEYS[playbook]))}
    return {"survey_enabled": True, "survey_spec": spec}


def title(playbook: str) -> str:
    if playbook == "lab":
        return "Run all four runbooks as a lab"
    return str(yaml.safe_load((ROOT / "playbooks" / f"{playbook}.yml").read_bytes())[0]["name"])


def template(playbook: str) -> Doc:
    prompts = ("job_type", "limit", "variables", "job_slice_count", "credential", "diff_mode")
    return {
        "name": f"OpenShift {playbook}",
        "description": title(playbook),
        "organization": "{{ runbook_organization }}",
        "project": "{{ runbook_project }}",
        "inventory": "{{ runbook_inventory }}",
        "execution_environment": "{{ runbook_execution_environment }}",
        "credentials": "{{ runbook_credentials }}",
        "playbook": f"playbooks/{playbook}.yml",
        "allow_simultaneous": playbook in ("audit", "production"),
        **{f"ask_{prompt}_on_launch": True for prompt in prompts},
        **survey(playbook),
    }


def workflow() -> Doc:
    def job(name: str, playbook: str, variables: Doc, *, sliced: bool = True, **more: object) -> Doc:
        return {
            "identifier": name,
            "unified_job_template": f"OpenShift {playbook}",
            "job_slice_count": "{{ runbook_slices }}" if sliced else 1,
            "extra_data": {"report_artifact": name, **variables},
            **more,
        }

    held = {"openshift_approved_plan": "artifact:plan"}
    approval = {
        "name": "Approve the plan",
        "description": "The plan job's output lists every change.",
        "timeout": 86400,
    }
    merged = {"report_merge": ["artifact:canary", "artifact:rollout", "artifact:audit"]}
    return {
        "name": "OpenShift rollout",
        "description": "Plan, approve, canary, rollout, audit",
        "organization": "{{ runbook_organization }}",
        "ask_limit_on_launch": True,
        **survey("production"),
        "simplified_workflow_nodes": [
            job("plan", "production", {}, job_type="check", diff_mode=True, success_nodes=["approval"]),
            {"identifier": "approval", "approval_node": approval, "success_nodes": ["canary"]},
            job("canary", "production", held | {"production_stage": "canary"}, sliced=False, success_nodes=["rollout"]),
            job("rollout", "production", held | {"production_stage": "rollout"}, success_nodes=["audit"]),
            job("audit", "audit", {}, success_nodes=["report"]),
            job("report", "merge_reports", merged, sliced=False),
        ],
    }


def files() -> dict[Path, str]:
    def text(document: object) -> str:
        return BANNER + yaml.dump(document, Dumper=_Indented, sort_keys=False, width=110)

    folder = ROOT / "aap"
    wrappers = {
        folder / "playbooks" / f"{name}.yml": text(
            [{"name": title(name), "ansible.builtin.import_playbook": f"runbook.openshift.{name}"}]
        )
        for name in PLAYBOOKS
    }
    configuration = {"controller_templates": list(map(template, PLAYBOOKS)), "controller_workflows": [workflow()]}
    return wrappers | {folder / "vars" / "templates.yml": text(configuration)}


class _Indented(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: object) -> bool:
        return True


if __name__ == "__main__":
    for target, content in files().items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(content)

"""Write aap/: a job template and a wrapper for each playbook, with surveys from the roles' argument specs."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from tools.reference import ROOT, prose

Doc = dict[str, Any]

BANNER = "---\n# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.\n"
PLAYBOOKS = sorted(path.stem for path in (ROOT / "playbooks").glob("*.yml"))
# A bundle's archive would end with the job's pod.
WITH_TEMPLATE = [name for name in PLAYBOOKS if name != "bundle"]
# These obey openshift_limit, which unlike --limit may match none of a slice's hosts.
SLICED = ("audit", "production", "upgrade")
_READING = ("audit", "adopt")
_DESTROYING = ("aro_hcp_cluster_destroy", "private_cluster_destroy", "lab_teardown", "remove_nodes")
_CREATING = ("aro_hcp_cluster", "aro_hcp_lab", "lab", "private_cluster", "production")
_BOOTING = ("add_nodes", "lab", "lab_teardown", "production", "remove_nodes")
# An answer beats every host's own variable. So a survey asks only for what belongs to a run, never to a cluster.
SURVEYS = {
    "add_nodes": ["add_nodes_boot_again", "add_nodes_skip_checks", "add_nodes_wait_timeout"],
    "aro_hcp_cluster": ["aro_hcp_cluster_skip_checks", "aro_hcp_cluster_wait_timeout"],
    "aro_hcp_cluster_destroy": ["aro_hcp_cluster_confirm_destroy", "aro_hcp_cluster_wait_timeout"],
    "aro_hcp_lab": ["nodepools_skip_checks", "nodepools_wait_timeout"],
    "audit": ["audit_fail_on", "audit_drift"],
    "infra_nodes": ["infra_nodes_rollback_on_timeout", "infra_nodes_skip_checks", "infra_nodes_wait_timeout"],
    "lab_teardown": ["aro_hcp_cluster_confirm_destroy", "private_cluster_confirm_destroy"],
    "maintain_nodes": ["maintain_nodes_names", "maintain_nodes_batch_size", "maintain_nodes_skip_checks"],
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
    "remove_nodes": [
        *("remove_nodes_names", "remove_nodes_confirm", "remove_nodes_replace", "remove_nodes_powered_off"),
        "remove_nodes_skip_checks",
    ],
    "upgrade": [
        *("cluster_upgrade_accept_risks", "cluster_upgrade_agree_to_version_gates"),
        *("production_canary", "production_batch_size", "production_max_failures"),
    ],
}
_LIMIT = {
    "variable": "openshift_limit",
    "question_name": "Limit",
    "question_description": "A host pattern. Unlike the job's own limit, it works with slices. Blank means all hosts.",
    "type": "text",
    "required": False,
}


@cache
def _role_options() -> Doc:
    specs = (yaml.safe_load(path.read_bytes()) for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml")))
    options: Doc = {}
    for spec in specs:
        options = spec["argument_specs"]["main"]["options"] | options
    return options


def question(variable: str) -> Doc:
    """It has no default and is never required, so that a launch with no answer is the same as the inventory alone."""
    option = _role_options()[variable]
    choices = ["true", "false"] if option["type"] == "bool" else option.get("choices")
    return {
        "variable": f"survey_{variable}",
        "question_name": variable.replace("_", " ").capitalize(),
        "question_description": prose(option["description"]).replace("`", "") + " Blank means as in the inventory.",
        **({"type": "multiplechoice", "choices": choices} if choices else {"type": "text"}),
        "required": False,
    }


def survey(playbook: str) -> Doc:
    if playbook not in SURVEYS:
        return {}
    questions = [*([_LIMIT] if playbook in SLICED else []), *map(question, SURVEYS[playbook])]
    return {"survey_enabled": True, "survey_spec": {"name": playbook, "description": "", "spec": questions}}


def title(playbook: str) -> str:
    if playbook == "lab":
        return "Run all four runbooks as a lab"
    return str(yaml.safe_load((ROOT / "playbooks" / f"{playbook}.yml").read_bytes())[0]["name"])


def credentials(playbook: str) -> str:
    if playbook == "merge_reports":
        return "{{ runbook_credentials }}"
    rights = "read" if playbook in _READING else "destroy" if playbook in _DESTROYING else "change"
    lists = ["runbook_credentials", f"runbook_{rights}_credentials"]
    lists += ["runbook_new_cluster_credentials"] if playbook in _CREATING else []
    lists += ["runbook_bmc_credentials"] if playbook in _BOOTING else []
    return f"{{{{ {' + '.join(lists)} }}}}"


def template(playbook: str) -> Doc:
    prompts = ["job_type", "limit", "variables", "credential", "diff_mode"]
    prompts += ["job_slice_count"] if playbook in (*SLICED, "merge_reports") else []
    return {
        "name": f"OpenShift {playbook}",
        "description": title(playbook),
        "organization": "{{ runbook_organization }}",
        "project": "{{ runbook_project }}",
        "inventory": "{{ runbook_inventory }}",
        "execution_environment": "{{ runbook_execution_environment }}",
        "credentials": credentials(playbook),
        "playbook": f"playbooks/{playbook}.yml",
        "forks": "{{ runbook_forks }}",
        "allow_simultaneous": playbook in SLICED,
        **{f"ask_{prompt}_on_launch": True for prompt in prompts},
        **survey(playbook),
    }


def workflow() -> Doc:
    def job(name: str, playbook: str, variables: Doc, then: str, *, sliced: bool = True, **more: object) -> Doc:
        return {
            "identifier": name,
            "unified_job_template": f"OpenShift {playbook}",
            "job_slice_count": "{{ runbook_slices }}" if sliced else 1,
            "extra_data": {"report_artifact": name, **variables},
            **({"success_nodes": [then]} if then else {}),
            **more,
        }

    def report(name: str, variables: Doc, then: str = "") -> Doc:
        return job(name, "merge_reports", {"report_print": True, **variables}, then, sliced=False)

    held, on_failure = {"openshift_approved_plan": "artifact:plan"}, {"failure_nodes": ["report_of_failure"]}
    approval = {
        "name": "Approve the plan",
        "description": "The job plan_summary shows the plan on one page.",
        "timeout": 86400,
    }
    parts = ["artifact:canary", "artifact:rollout", "artifact:audit"]
    return {
        "name": "OpenShift rollout",
        "description": "Plan, approve, canary, rollout, audit, report",
        "organization": "{{ runbook_organization }}",
        "notification_templates_approvals": "{{ runbook_approval_notifications }}",
        "ask_limit_on_launch": False,
        **survey("production"),
        "simplified_workflow_nodes": [
            job("plan", "production", {}, "plan_summary", job_type="check", diff_mode=True),
            report("plan_summary", {"report_merge": ["artifact:plan"]}, "approval"),
            {"identifier": "approval", "approval_node": approval, "success_nodes": ["canary"]},
            job("canary", "production", held | {"production_stage": "canary"}, "rollout", sliced=False, **on_failure),
            job("rollout", "production", held | {"production_stage": "rollout"}, "audit", sliced=True, **on_failure),
            job("audit", "audit", {}, "report", sliced=True, **on_failure),
            report("report", {"report_merge": parts}),
            report("report_of_failure", {"report_merge_if_present": parts, "runbook_after_failure": True}),
        ],
    }


def schedule() -> Doc:
    return {
        "name": "OpenShift nightly audit",
        "organization": "{{ runbook_organization }}",
        "unified_job_template": "OpenShift audit",
        "rrule": "{{ runbook_audit_rrule }}",
        "extra_data": {"report_print": True},
    }


def wrapper(playbook: str) -> list[Doc]:
    """AAP launches only the playbooks of a project."""

    def play(name: str, task: Doc) -> Doc:
        return {
            "name": name,
            "hosts": "all",
            "gather_facts": False,
            "tags": ["always"],
            "tasks": [task | {"run_once": True}],
        }

    plays = [{"name": title(playbook), "ansible.builtin.import_playbook": f"runbook.openshift.{playbook}"}]
    if playbook in SURVEYS:
        answers = {"{{ item.variable }}": "{{ item.answer }}"}
        task = {"name": "Take the answers that are not blank", "ansible.builtin.set_fact": answers}
        return [play("Read the survey", task | {"loop": "{{ query('runbook.openshift.survey') }}"}), *plays]
    if playbook != "merge_reports":
        return plays
    unmatched = {
        "name": "Require a limit to match a host",
        "ansible.builtin.fail": {"msg": "The limit matches no host of the inventory. Correct it, and launch again."},
        "when": "query('inventory_hostnames', openshift_limit | default('', true) | trim or 'all') == []",
    }
    # AAP counts a workflow as successful if each failed job has a successor for that case, and that one succeeds.
    failure = {
        "name": "Fail the workflow",
        "ansible.builtin.fail": {"msg": "An earlier job has failed. The report above says how far the rollout came."},
        "when": "runbook_after_failure | default(false) | bool",
    }
    return [play("Check the limit", unmatched), *plays, play("Keep a failed workflow failed", failure)]


def files() -> dict[Path, str]:
    def text(document: object) -> str:
        return BANNER + yaml.dump(document, Dumper=_Indented, sort_keys=False, width=110)

    folder = ROOT / "aap"
    wrappers = {folder / "playbooks" / f"{name}.yml": text(wrapper(name)) for name in PLAYBOOKS}
    configuration = {
        "controller_templates": list(map(template, WITH_TEMPLATE)),
        "controller_workflows": [workflow()],
        "controller_schedules": [schedule()],
    }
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

# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""AWX's rules for launching jobs and workflows, as its source has them (ansible/awx at e21dd0a)."""

import json
import shutil
import subprocess
from dataclasses import dataclass, field

import jinja2.nativetypes
import yaml

from tools.reference import ROOT


def configuration(**settings):
    """The files of aap/vars, with their templates filled in."""
    settings = yaml.safe_load((ROOT / "aap/vars/settings.yml").read_bytes()) | settings
    environment = jinja2.nativetypes.NativeEnvironment(undefined=jinja2.StrictUndefined)

    def filled(value):
        if isinstance(value, dict):
            return {key: filled(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(filled, value))
        return environment.from_string(value).render(settings) if "{{" in str(value) else value

    return filled(yaml.safe_load((ROOT / "aap/vars/templates.yml").read_bytes()))


def extra_variables(template, answers):
    """SurveyJobTemplateMixin: each default that is not null is sent, and a required question needs an answer."""
    questions = template.get("survey_spec", {}).get("spec", [])
    assert [each["variable"] for each in questions if each["required"] and each["variable"] not in answers] == []
    return {each["variable"]: each["default"] for each in questions if each.get("default") is not None} | answers


def slices(hosts, count):
    """Inventory.get_sliced_hosts. There are never more slices than hosts."""
    count = min(count, len(hosts))
    return [hosts[number::count] for number in range(count)]


@dataclass
class Job:
    status: int
    output: str
    artifacts: dict
    events: list


@dataclass
class Awx:
    """`groups` is the inventory. Each job runs in a worker whose folder is gone when it ends, as its pod is."""

    folder: object
    environment: dict
    groups: dict
    settings: dict
    jobs: dict = field(default_factory=dict)

    def launch(self, name, answers, *, label=None, check=False, count=1, limit=""):
        template = next(each for each in configuration(**self.settings)["controller_templates"] if each["name"] == name)
        assert count == 1 or template["ask_job_slice_count_on_launch"]
        hosts = sorted({host for group in self.groups.values() for host in group["hosts"]})
        flags = " --check" * check + f" --limit {limit}" * bool(limit)
        started = [
            self._start(
                f"{label or name}-{len(self.jobs)}-{number}", template, extra_variables(template, answers), own, flags
            )
            for number, own in enumerate(slices(hosts, count))
        ]
        jobs = self.jobs[label or name] = [self._end(*each) for each in started]
        return jobs

    def run_workflow(self, answers):
        """Whether it succeeds. WorkflowDAG: a failed job fails it only if no node follows for that case."""
        (workflow,) = configuration(**self.settings)["controller_workflows"]
        nodes = {each["identifier"]: each for each in workflow["simplified_workflow_nodes"]}
        artifacts, due = {}, [next(iter(nodes))]
        while due:
            node, has_failed = nodes[due.pop()], False
            if "approval_node" not in node:
                # WorkflowJobNode.get_job_kwargs: the workflow's variables beat the artifacts, and those the node's.
                variables = node["extra_data"] | artifacts | extra_variables(workflow, answers)
                options = {
                    "label": node["identifier"],
                    "check": node.get("job_type") == "check",
                    "count": node["job_slice_count"],
                }
                jobs = self.launch(node["unified_job_template"], variables, **options)
                artifacts |= {key: value for job in jobs for key, value in job.artifacts.items()}
                has_failed = any(job.status for job in jobs)
            if has_failed and not node.get("failure_nodes"):
                return False
            due += node.get("failure_nodes" if has_failed else "success_nodes", [])
        return True

    def _start(self, name, template, variables, hosts, flags):
        folder = self.folder / name.replace(" ", "-")
        shutil.copytree(ROOT / "aap" / "playbooks", folder / "project" / "playbooks")
        own = {
            group: {"hosts": {host: values for host, values in each["hosts"].items() if host in hosts}}
            for group, each in self.groups.items()
        }
        for path, text in {
            "env/extravars": json.dumps(variables),
            "env/cmdline": flags,
            "inventory/hosts.yml": yaml.safe_dump(own),
        }.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text)
        line = (
            f"ansible-runner transmit . -p {template['playbook']} | ansible-runner worker | ansible-runner process out"
        )
        environment = {key: value for key, value in self.environment.items() if key != "ANSIBLE_INVENTORY"}
        return folder, subprocess.Popen(
            line, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        )

    @staticmethod
    def _end(folder, process):
        output = process.communicate()[0]
        events = [json.loads(path.read_bytes()) for path in (folder / "out/artifacts/job_events").iterdir()]
        stats = next((each["event_data"] for each in events if each["event"] == "playbook_on_stats"), {})
        return Job(int((folder / "out/artifacts/rc").read_text()), output, stats.get("artifact_data", {}), events)

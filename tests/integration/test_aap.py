# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The configuration in aap/, launched by AWX's rules."""

import json
import subprocess

import pytest
import yaml
from awx import Awx, configuration, extra_variables

from ansible_collections.runbook.openshift.plugins.plugin_utils._report import stored
from tools import aap
from tools.reference import ROOT

POOL = {"instance_type": "Standard_D4s_v5", "replicas": 1}


@pytest.fixture
def awx(inventory, environment, tmp_path):
    def with_hosts(hosts, **settings):
        inventory(hosts)
        return Awx(tmp_path, environment, yaml.safe_load((tmp_path / "hosts.yml").read_bytes()), settings)

    return with_hosts


def test_the_workflow_runs_on_slices_under_a_limit_and_the_inventorys_canary(awx, aro, environment):
    hosts = {
        name: {"openshift_nodepools": [{"name": name, **POOL}], "production_canary": "two"}
        for name in ("one", "other", "two")
    }
    controller = awx(hosts, runbook_slices=2)
    assert controller.run_workflow({"openshift_limit": "one,two"}), [
        job.output for jobs in controller.jobs.values() for job in jobs if job.status
    ]
    assert list(aro.lab.pools)[1:] == ["two", "one"]
    assert "no hosts matched" in controller.jobs["plan"][1].output
    summary = controller.jobs["plan_summary"][0].output
    assert ("+ create nodepool one" in summary, len(summary.splitlines()) < 60) == (True, True)
    (last,) = controller.jobs["report"]
    (merged,) = stored.read("artifact:report", last.artifacts)
    made = {
        each["name"]: [change["name"] for step in each["steps"] if not step["check_mode"] for change in step["changes"]]
        for each in merged["clusters"]
    }
    assert (made, merged["finished"], "| create nodepool two |" in last.output) == (
        {"one": ["one"], "two": ["two"]},
        True,
        True,
    )
    assert environment["AZURE_SECRET"] not in json.dumps(
        [job.events for jobs in controller.jobs.values() for job in jobs]
    )


def test_a_failed_canary_ends_in_a_report_and_in_a_failed_workflow(awx, aro):
    controller = awx({"one": {"openshift_nodepools": [{"name": "one", **POOL}], "nodepools_wait_timeout": 0}})
    assert not controller.run_workflow({})
    assert list(controller.jobs) == ["plan", "plan_summary", "canary", "report_of_failure"]
    assert "Timed out" in controller.jobs["report_of_failure"][0].output
    (typo,) = controller.launch("OpenShift merge_reports", {"openshift_limit": "onee"})
    assert (typo.status, "The limit matches no host" in typo.output) == (2, True)


@pytest.mark.oldest
def test_a_blank_or_null_answer_leaves_the_inventorys_value_and_another_replaces_it(
    playbook, inventory, environment, tmp_path
):
    """The first play of each template, and then what its runbook would read."""
    asked = sorted({name for names in aap.SURVEYS.values() for name in names})
    inventory({"aro-lab": dict.fromkeys(asked, "from the inventory")})
    templates = [each for each in configuration()["controller_templates"] if each.get("survey_enabled")]
    assert [name for each in templates for name in extra_variables(each, {})] == []
    plays = [yaml.safe_load((ROOT / "aap" / each["playbook"]).read_bytes())[0] for each in templates]
    assert plays == [plays[0]] * len(aap.SURVEYS)
    values = {
        "content": "{{ dict(names | zip(query('vars', *names))) | to_json }}",
        "dest": str(tmp_path / "read.json"),
    }
    tasks = [*plays[0]["tasks"], {"ansible.builtin.copy": values, "vars": {"names": asked}}]
    answers = {f"survey_{name}": [None, "", " "][index % 3] for index, name in enumerate(asked)}
    given = {"production_max_failures": "0", "nodepools_prune": "false"}
    playbook(tasks, **answers | {f"survey_{name}": answer for name, answer in given.items()})
    read = {name: str(value).lower() for name, value in json.loads((tmp_path / "read.json").read_bytes()).items()}
    assert read == dict.fromkeys(asked, "from the inventory") | given


def test_answers_work_as_texts(awx):
    controller = awx({"aro-lab": {"openshift_nodepools": [{"name": "workers", "replicas": 3}]}})
    answers = {
        "survey_nodepools_prune": "true",
        "survey_nodepools_soak_seconds": "5",
        "survey_nodepool_replace_pool": None,
    }
    (job,) = controller.launch(
        "OpenShift nodepools", answers | {"survey_nodepools_skip_checks": "quota, last_pool"}, check=True
    )
    assert (
        job.status,
        "~ update nodepool workers: replicas 2 -> 3" in job.output,
        "! waives skip_checks=quota" in job.output,
    ) == (0, True, True)


def test_each_template_gets_only_the_credentials_that_it_needs():
    kinds = ("read", "change", "destroy", "new_cluster", "bmc")
    templates = configuration(**{f"runbook_{kind}_credentials": [kind] for kind in kinds})["controller_templates"]
    given = {each["name"].removeprefix("OpenShift "): each["credentials"] for each in templates}
    assert (given["audit"], given["merge_reports"], given["upgrade"]) == (["read"], [], ["change"])
    assert given["private_cluster_destroy"] == ["destroy"]
    assert [name for name, own in given.items() if len({"read", "change", "destroy"} & set(own)) > 1] == []


def test_each_inventory_source_works_with_the_environment_of_its_one_credential(world, private, environment, tmp_path):
    """An inventory update gets a credential's environment and files, and not its extra variables."""
    text = (ROOT / "aap/vars/credential_types.yml").read_text().replace("!unsafe", "")
    injectors = {each["name"]: each["injectors"] for each in yaml.safe_load(text)["controller_credential_types"]}
    private.prepare()
    private.cluster(wait=False)
    ours = {name: value for name, value in environment.items() if name.startswith(("AZURE_", "OCM_"))}
    sources = {
        "aro_hcp": ({name: value for name, value in ours.items() if "AZURE" in name}, "aro-lab"),
        "rosa": ({name: value for name, value in ours.items() if "OCM" in name}, "rosa-hcp"),
        "hypershift": (
            dict.fromkeys(injectors["HyperShift management cluster"]["env"], str(private.kubeconfig)),
            "private-hc",
        ),
        "acm": (dict.fromkeys(injectors["ACM hub"]["env"], str(world.clusters["hub"].admin_kubeconfig)), "@all"),
    }
    assert {path.name for path in (ROOT / "aap/inventory").iterdir()} == {f"{name}.openshift.yml" for name in sources}
    world.clusters["hub"].api.ready()
    for name, (injected, expected) in sources.items():
        own = {key: value for key, value in environment.items() if key not in ours} | injected
        command = ["ansible-inventory", "--graph", "-i", ROOT / f"aap/inventory/{name}.openshift.yml"]
        done = subprocess.run(
            command, env=own, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False
        )
        assert (done.returncode, expected in done.stdout) == (0, True), done.stderr

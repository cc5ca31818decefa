"""Each role's variables, followed through its YAML to the options of the modules, with no process and no cluster."""

import re
from functools import cache
from importlib import import_module

import pytest
import yaml

from tools.reference import PACKAGE, ROOT

ROLES = sorted(path.name for path in (ROOT / "roles").iterdir())


def load(role, name):
    path = ROOT / "roles" / role / name
    return (yaml.safe_load(path.read_bytes()) if path.exists() else None) or {}


def documented(role):
    return load(role, "meta/argument_specs.yml")["argument_specs"]["main"]["options"]


VARIABLES = {name: option for role in ROLES for name, option in documented(role).items()}
OTHER_NAMES = {
    "add_nodes_defaults": "host_defaults",
    "adopt_dir": "dest",
    "aro_hcp_cluster_first_pools": "pools",
    "infra_nodes_pool": "settings",
    "maintain_nodes_names": "nodes",
    "maintain_nodes_selector": "node_selector",
    "openshift_nodepools": "declared_pools",
    "private_access_kubeconfig": "dest",
    "private_cluster_replicas": "node_pool_replicas",
    "private_cluster_nat_subnet_id": "endpoint_access_private_nat_subnet_id",
    "private_cluster_signing_key": "sa_token_issuer_private_key_path",
    "remove_nodes_names": "nodes",
    "report_dir": "dest",
}


def walk(tasks):
    for task in tasks:
        yield task
        for section in ("block", "rescue", "always"):
            yield from walk(task.get(section, []))


@cache
def tasks_of(role):
    files = sorted((ROOT / "roles" / role / "tasks").iterdir())
    return [task for path in files for task in walk(yaml.safe_load(path.read_bytes()))]


def names_in(value, role):
    """The words of the templates in a value, and those of the role's private variables among them."""
    private = load(role, "vars/main.yml")
    names = set(re.findall(r"\w+", str(value)))
    for name in names & private.keys():
        names |= names_in(private[name], role)
    return names


def calls_of(role):
    for task in tasks_of(role):
        for key, arguments in task.items():
            if key.startswith("runbook.openshift."):
                yield import_module(f"{PACKAGE}.modules.{key.rpartition('.')[2]}").SPEC, arguments or {}


def used_by(role):
    bodies = [{key: value for key, value in task.items() if key != "name"} for task in tasks_of(role)]
    playbook = ROOT / "playbooks" / f"{role}.yml"
    in_play = re.findall(r"(?:serial|report_baseline): .*", playbook.read_text()) if playbook.exists() else []
    return names_in([bodies, in_play], role)


@pytest.mark.parametrize("role", ROLES)
def test_each_variable_is_both_documented_and_used(role):
    used, known = used_by(role), documented(role)
    assert {name for name in known if name.startswith(f"{role}_")} - used == set()
    modules = {path.stem for path in (ROOT / "plugins" / "modules").iterdir()}
    assert {name for name in used if name.startswith(f"{role}_")} - VARIABLES.keys() - modules == set()


def passed_on(role):
    """Each documented variable that is an option's whole value, with that option's name and spec."""
    for spec, arguments in calls_of(role):
        for option, value in arguments.items():
            whole = re.fullmatch(r"\{\{ (\w+)( \| default\([^()]*\))? \}\}", str(value))
            if whole and option in spec and whole[1] in VARIABLES:
                yield whole[1], option, spec[option]


@pytest.mark.parametrize("role", ROLES)
def test_a_variable_reaches_the_option_that_it_is_named_after(role):
    for variable, option, _ in passed_on(role):
        assert variable.endswith(option) or OTHER_NAMES[variable] == option


@pytest.mark.parametrize("role", ROLES)
def test_a_variable_has_the_type_and_the_choices_of_its_option(role):
    for name, _, option in passed_on(role):
        variable = VARIABLES[name]
        types = {each["type"].replace("path", "str") for each in (variable, option)}
        assert len(types) == 1 or "raw" in types, name
        if "choices" in option and "choices" in variable:
            assert set(variable["choices"]) <= set(option["choices"]), name


@pytest.mark.parametrize("role", ROLES)
def test_every_task_takes_its_roles_waivers_and_time_limit(role):
    for spec, arguments in calls_of(role):
        assert arguments.keys() - {"options"} <= spec.keys()
        if "skip_checks" in spec and f"{role}_skip_checks" in VARIABLES:
            assert {f"{role}_skip_checks", f"{role}_wait_timeout"} <= names_in(arguments, role)

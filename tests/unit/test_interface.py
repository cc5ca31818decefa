"""The documentation, the argument specs and the layout agree with each other."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from itertools import product

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.runbook.openshift.plugins.plugin_utils._runbooks import RUNBOOKS
from ansible_collections.runbook.openshift.plugins.plugin_utils._variables import known_names
from tools import aap, interface, reference

ROOT = reference.ROOT
MODULES = sorted(path.stem for path in (ROOT / "plugins" / "modules").glob("*.py"))


def module(name):
    return import_module(f"{reference.PACKAGE}.modules.{name}")


@pytest.fixture(scope="module")
def documented():
    return reference.ansible_doc("module")


def essence(options, nested):
    return {
        name: {
            **{key: option.get(key) for key in ("type", "elements", "choices", "default", "aliases")},
            "required": bool(option.get("required")),
            "nested": essence(option.get(nested, {}), nested),
        }
        for name, option in options.items()
    }


@pytest.mark.parametrize("name", MODULES)
def test_documented_options_are_the_argument_spec(documented, name):
    options = documented[f"runbook.openshift.{name}"]["doc"]["options"]
    assert essence(options, "suboptions") == essence(module(name).SPEC, "options")


def tasks_in(value):
    if isinstance(value, dict):
        yield from ((key.split(".")[2], args) for key, args in value.items() if key.startswith("runbook.openshift."))
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from tasks_in(item)


EXAMPLES = {name: module(name).EXAMPLES for name in MODULES} | {
    path.name: "\n---\n".join(re.findall(r"```yaml\n(.*?)```", path.read_text(), re.DOTALL))
    for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))
    if re.search(r"^ +runbook\.openshift\.\w+:", path.read_text(), re.MULTILINE)
}


@pytest.mark.parametrize("source", EXAMPLES)
def test_examples_fit_the_argument_spec(source):
    tasks = list(tasks_in(list(yaml.safe_load_all(EXAMPLES[source]))))
    assert tasks
    for name, arguments in tasks:
        spec = module(name).SPEC
        # What a whole option's template gives is not known here.
        known = {
            key: value
            for key, value in (arguments or {}).items()
            if not (str(value).startswith("{{") and spec.get(key, {}).get("options"))
        }
        assert ArgumentSpecValidator(spec).validate(known).error_messages == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda path: path.name
)
def test_each_yaml_example_parses_and_names_only_variables_that_are_read(page):
    def keys(value):
        if isinstance(value, dict):
            yield from value
        for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from keys(item)

    prefixes = ("openshift_", *(f"{role.name}_" for role in (ROOT / "roles").iterdir()))
    blocks = [yaml.safe_load(text) for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)]
    options = {name for each in MODULES for name in module(each).SPEC}
    assert {name for name in keys(blocks) if str(name).startswith(prefixes)} - known_names() - options - {
        "private_clusters"
    } == set()


def test_action_groups_hold_the_modules_that_take_their_options():
    groups = yaml.safe_load((ROOT / "meta" / "runtime.yml").read_bytes())["action_groups"]
    for group, option in {
        "azure": "subscription_id",
        "k8s": "kubeconfig",
        "ocm": "ocm_token",
        "management": "management_host",
    }.items():
        assert groups[group] == [name for name in MODULES if option in module(name).SPEC]


def test_each_module_has_its_action_and_each_role_its_scenario():
    assert sorted(path.stem for path in (ROOT / "plugins" / "action").glob("*.py")) == MODULES
    converges = (ROOT / "extensions" / "molecule").glob("*/converge.yml")
    plays = [play for path in converges for play in yaml.safe_load(path.read_bytes())]
    # A role that only prepares for another has tags, which leave it out of the second run.
    tested = {role for play in plays for role in play.get("roles", []) if isinstance(role, str)}
    assert tested == {f"runbook.openshift.{path.name}" for path in (ROOT / "roles").iterdir()}


@pytest.mark.parametrize("role", sorted((ROOT / "roles").iterdir()), ids=lambda path: path.name)
def test_role_defaults_are_documented(role):
    options = yaml.safe_load((role / "meta" / "argument_specs.yml").read_bytes())["argument_specs"]["main"]["options"]
    for name, value in yaml.safe_load((role / "defaults" / "main.yml").read_bytes()).items():
        assert options[name].get("default") == (None if "{{" in str(value) else value)


def test_each_runbook_has_its_steps_and_is_in_the_lab():
    lab = [
        play["ansible.builtin.import_playbook"] for play in yaml.safe_load((ROOT / "playbooks/lab.yml").read_bytes())
    ]
    assert set(lab) == {f"{runbook.playbook}.yml" for runbook in RUNBOOKS if runbook.playbook}
    for runbook, state in product(RUNBOOKS, ("present", "absent")):
        steps = runbook.tasks_from({"infra_nodes_state": state}.get)
        for role in (ROOT / "roles" / name for name in runbook.roles):
            assert (role / "tasks" / f"{steps}.yml").exists()
            assert steps in yaml.safe_load((role / "meta/argument_specs.yml").read_bytes())["argument_specs"]


@pytest.mark.parametrize("role", sorted((ROOT / "roles").iterdir()), ids=lambda path: path.name)
def test_a_role_holds_steps_and_nothing_else(role):
    text = "".join(path.read_text() for path in role.rglob("*.yml"))
    assert [name for name in re.findall(r"\b__\w+", text) if not name.startswith(f"__{role.name}")] == []
    assert "ansible.builtin.assert" not in text
    assert "ansible_check_mode" not in text


def test_no_module_imports_a_library_before_it_is_used():
    imports = "".join(f"import {reference.PACKAGE}.modules.{name};" for name in MODULES)
    script = f"{imports} import sys; print(*{{name.split('.')[0] for name in sys.modules}})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"azure", "kubernetes", "jmespath", "cryptography", "requests", "urllib3", "ruamel", "msgspec"} & set(
        loaded
    )


def test_imports_go_one_way():
    layers = ["_core", "_kube_objects", "_clients", "_azure", "_providers", "_clusters"]
    base = ROOT / "plugins" / "module_utils"
    needs = {folder.name: set() for folder in base.iterdir()}
    for path in base.rglob("*.py"):
        parts = path.relative_to(base).parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level >= len(parts):
                assert node.level == len(parts), f"{path} imports from outside module_utils"
                needs[parts[0]].add(node.module.split(".")[0])
    for index, layer in enumerate(layers):
        assert needs[layer] <= set(layers[:index]), layer
    # These are above the topics, and work through them.
    for topic in needs.keys() - {*layers, "_audit", "_adopt", "_upgrade", "_node_work"}:
        assert needs[topic] <= set(layers), topic


def test_the_reference_and_the_surveys_are_current():
    assert aap.SURVEYS.keys() <= set(aap.PLAYBOOKS)
    stale = [
        str(path)
        for path, text in (reference.pages() | aap.files()).items()
        if not path.exists() or path.read_text() != text
    ]
    assert stale == [], "run `make docs`"


def test_no_public_name_has_gone_and_each_is_recorded():
    recorded, current = interface.recorded(), interface.names()
    assert sorted(recorded - current) == [], "a public name has to keep working"
    assert sorted(current - recorded) == [], "run `make docs`"


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md"), *(ROOT / "roles").glob("*/README.md")):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page} links to {target}"

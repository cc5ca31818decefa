# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The files of a bundle, other than its wheels."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypedDict

from .._core.dicts import Json, present
from .._core.errors import InputError, needs
from .._core.input_files import given_bytes
from .._core.input_values import words
from .._core.text import listing, markdown_text, one_line
from . import aap
from .own_files import OwnFiles

_TEMPLATES = "aap/vars/templates.yml"
_HOME = "collections/ansible_collections/runbook/openshift"
_SHIPPED = (
    "plugins",
    "roles",
    "playbooks",
    "meta",
    "docs",
    "examples",
    "aap",
    "*.md",
    "*.txt",
    "MANIFEST.json",
    "FILES.json",
    "LICENSE",
    "galaxy.yml",
)
_CONFIG = """\
[defaults]
inventory = inventory.yml
collections_path = collections
roles_path = roles
display_skipped_hosts = false
"""
_INSTALL = """\
#!/bin/sh
# Verifies the files, and makes a Python environment from the wheels. It needs no network.
set -eu
cd "$(dirname "$0")"
sha256sum --check --quiet SHA256SUMS
"${{PYTHON:-python{python}}}" -m venv venv
venv/bin/pip install --quiet --no-index --find-links wheels --requirement requirements.txt
"""
_GUIDE = """\
# {title}

{customer}This folder holds all that these playbooks need, except Python {python} and your secrets.

1. Install, without a network: `./install.sh`, and then `. venv/bin/activate`.
2. Read `inventory.yml`. It is what the playbooks will make true, for: {hosts}. Put the files that it names in place.
3. {secrets}
4. [Sign in]({home}/docs/inventory.md#signing-in) to your cloud.
5. Run a playbook from this folder with `--check --diff`, read `reports/report.html`, and then run it without.

{playbooks}

For Ansible Automation Platform, see [its page]({home}/docs/aap.md) and the folder `aap`. This folder is the project.
`WITHHELD.md` lists what was left out.
"""


class BundleOptions(TypedDict):
    dest: str
    playbooks: list[str]
    title: str | None
    customer: str | None
    logo: str | None
    python_version: str | None
    platforms: list[str]
    boot_sdks: bool
    # The action plugin always gives this.
    contents: Any


def contents(options: BundleOptions, own: OwnFiles) -> dict[str, bytes]:
    given = options["contents"]
    python = (options["python_version"] or "").strip() or "{}.{}".format(*sys.version_info)
    if not python.replace(".", "").isdigit():
        raise InputError(f"python_version cannot be '{python}'", "Give it in quotes, as in '3.12'.")
    source = Path(given["collection"])
    titles = _playbooks(source, words(options["playbooks"]))
    shipped = {
        str(path.relative_to(source)): path.read_bytes()
        for pattern in _SHIPPED
        for top in source.glob(pattern)
        for path in (top, *top.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    files = {f"{_HOME}/{name}": data for name, data in shipped.items()}
    files |= _aap_project(shipped, titles, own)
    titles |= {name: name for name in own.playbooks}
    files["requirements.txt"] = shipped["requirements.txt"] + (
        shipped["requirements-boot.txt"] if options["boot_sdks"] else b""
    )

    report: Json = {"report_title": options["title"] or None, "report_customer": options["customer"] or None}
    if logo := given_bytes(options, "logo"):
        report["report_logo"] = f"logo{Path(options['logo'] or '').suffix}"
        files[report["report_logo"]] = logo
    inventory = given["inventory"] | {"all": given["inventory"]["all"] | {"vars": present(report)}}
    secrets = "".join(f"# {one_line(what)}\n{name}:\n" for name, what in given["secrets"].items())
    texts = {
        "inventory.yml": _yaml(inventory),
        "ansible.cfg": _CONFIG,
        "install.sh": _INSTALL.format(python=python),
        "GUIDE.md": _guide(options, python, titles),
        "WITHHELD.md": _withheld(given, own),
        **({"secrets.example.yml": secrets} if secrets else {}),
    }
    return files | {name: text.encode() for name, text in texts.items()}


def _playbooks(source: Path, names: list[str]) -> dict[str, str]:
    """Each with the line that says what it does."""
    known = {
        path.stem: re.findall(r"- name: (.*)\n +ansible.builtin.import_playbook", path.read_text("utf-8"))[0]
        for path in (source / "aap" / "playbooks").glob("*.yml")
    }
    wanted = [name.lower().removeprefix("runbook.openshift.").removesuffix(".yml") for name in names]
    if not wanted or set(wanted) - known.keys():
        raise InputError(f"playbooks cannot be {listing(names)}", f"Choose from {listing(sorted(known), 20)}.")
    return {name: known[name] for name in wanted}


def _aap_project(shipped: dict[str, bytes], chosen: Collection[str], own: OwnFiles) -> dict[str, bytes]:
    """The bundle's folder is the project."""
    ours = [*chosen, *aap.playbooks_for_workflow(chosen)]
    files = {f"playbooks/{name}.yml": shipped[f"aap/playbooks/{name}.yml"] for name in ours}
    if clash := sorted(files.keys() & own.files.keys()):
        raise InputError(f"Your own {listing(clash)} has the name of one of ours", "Rename it.")
    for name, data in shipped.items():
        if name.startswith("aap/") and not name.startswith("aap/playbooks/"):
            files[name.removeprefix("aap/") if name.startswith("aap/inventory/") else name] = data
    files[_TEMPLATES] = aap.configuration(shipped[_TEMPLATES], ours, own.playbooks).encode()
    return files | own.files


def _withheld(given: Json, own: OwnFiles) -> str:
    lists = {
        "Values that are secrets, or may be. Set them in secrets.yml": given["secrets"].values(),
        "Variables of the inventory that nothing in this bundle reads": given["left_out"],
        "Hidden files, links and tests": own.left_out,
    }
    sections = ["# What is not in this bundle\n"]
    for title, names in lists.items():
        lines = [f"- {markdown_text(name)}" for name in names] or ["None."]
        sections.append("\n".join([f"## {title}\n", *lines, ""]))
    return "\n".join(sections)


def _guide(options: BundleOptions, python: str, titles: dict[str, str]) -> str:
    withheld = options["contents"]["secrets"]
    flags = " -e @secrets.yml --ask-vault-pass" if withheld else ""
    rows = [f"| {title} | `ansible-playbook playbooks/{name}.yml{flags}` |" for name, title in titles.items()]
    return _GUIDE.format(
        title=markdown_text(options["title"] or "OpenShift runbooks"),
        customer=f"For {markdown_text(options['customer'])}. " if options["customer"] else "",
        python=python,
        hosts=listing(map(markdown_text, options["contents"]["inventory"]["all"]["hosts"]), 20),
        secrets="Copy `secrets.example.yml` to `secrets.yml`, fill it in, and run `ansible-vault encrypt secrets.yml`."
        if withheld
        else "The inventory needs no secret.",
        home=_HOME,
        playbooks="\n".join(["| To | Run |", "|---|---|", *rows]),
    )


def _yaml(inventory: Json) -> str:
    """A value has been evaluated once. What still looks like a template is text."""
    with needs("PyYAML"):
        import yaml

    class Dumper(yaml.SafeDumper):
        def represent_data(self, data: Any) -> Any:
            if isinstance(data, dict) and "__secret__" in data:
                return self.represent_str(f"{{{{ {data['__secret__']} }}}}")
            if isinstance(data, str) and any(mark in data for mark in ("{{", "{%", "{#")):
                return self.represent_scalar("!unsafe", data, style='"')
            return super().represent_data(data)

    return yaml.dump(inventory, Dumper=Dumper, allow_unicode=True, explicit_start=True)

"""Write docs/reference and each role's README and metadata from the documentation in the source."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = "ansible_collections.runbook.openshift.plugins"
BANNER = "<!-- Written by `make docs`. Edit the source instead. -->\n"
PLUGIN_KINDS = ("module", "filter", "lookup", "inventory")
CONNECTIONS = {"KUBERNETES": "Kubernetes", "AZURE": "Azure", "OCM": "OCM", "MANAGEMENT": "Management"}
ROLE_META = """\
---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: {}
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
"""

Doc = dict[str, Any]


def prose(description: str | list[str]) -> str:
    text = " ".join(description) if isinstance(description, list) else description
    return re.sub(r"\b(?:RV|[CEMOV])\(([^)]*)\)", r"`\1`", " ".join(text.split()))


def rows(entries: Doc, prefix: str = "") -> Iterator[str]:
    for name, entry in entries.items():
        notes = [prose(entry["description"])]
        notes += [f"One of {', '.join(f'`{each}`' for each in entry['choices'])}."] if "choices" in entry else []
        notes += [f"Default: `{json.dumps(entry['default'])}`."] if "default" in entry else []
        notes += [f"Alias: `{alias}`." for alias in entry.get("aliases", [])]
        kind = entry.get("type", "str") + (", required" if entry.get("required") else "")
        yield f"| `{prefix}{name}` | {kind} | {' '.join(notes).replace('|', '&#124;')} |"
        yield from rows(entry.get("suboptions") or entry.get("contains") or {}, f"{prefix}{name}.")


def table(entries: Doc) -> str:
    return "\n".join(["| Name | Type | Meaning |", "|---|---|---|", *rows(entries)]) + "\n"


def page(*blocks: str) -> str:
    return BANNER + "\n" + "\n\n".join(block.strip() for block in blocks if block) + "\n"


def ansible_doc(kind: str) -> Doc:
    folder = "modules" if kind == "module" else kind
    names = [f"runbook.openshift.{path.stem}" for path in sorted((ROOT / "plugins" / folder).glob("*.py"))]
    command = ["ansible-doc", "--json", "--type", kind, *names]
    return dict(json.loads(subprocess.run(command, capture_output=True, check=True, stdin=subprocess.DEVNULL).stdout))


def connections() -> dict[str, Doc]:
    fragment = import_module(f"{PACKAGE}.doc_fragments._connections").ModuleDocFragment
    return {title: yaml.safe_load(getattr(fragment, name))["options"] for name, title in CONNECTIONS.items()}


def plugin_page(name: str, plugin: Doc) -> str:
    doc = plugin["doc"]
    shared = {title: options for title, options in connections().items() if options.keys() <= doc["options"].keys()}
    own = {key: value for key, value in doc["options"].items() if not any(key in each for each in shared.values())}
    links = ", ".join(f"[{title}](connections.md#{title.lower()})" for title in shared)
    return page(
        f"# {name}",
        f"{doc['short_description']}.",
        *map(prose, doc["description"]),
        "## Options" if own else "",
        table(dict(sorted(own.items(), key=lambda item: not item[1].get("required")))) if own else "",
        f"It also takes the connection options for {links}." if links else "",
        "## Examples",
        f"```yaml\n{plugin['examples'].strip()}\n```",
        "## Returns\n\n" + table(plugin["return"]) if plugin.get("return") else "",
        *map(prose, doc.get("notes", [])),
    )


def role_page(name: str, spec: Doc) -> str:
    return page(
        f"# runbook.openshift.{name}",
        f"{spec['short_description']}.",
        *map(prose, spec.get("description", [])),
        table(spec["options"]),
        "Which cluster is meant, and how to sign in, comes from the [host variables](../../docs/inventory.md).",
    )


def check_meanings() -> dict[str, str]:
    rules: dict[str, str] = {}
    for path in sorted((ROOT / "plugins").glob("*_utils/**/*.py")):
        module = import_module(".".join([PACKAGE, *path.relative_to(ROOT / "plugins").with_suffix("").parts]))
        rules |= {each.id: each.meaning for each in vars(module).values() if type(each).__name__ == "Rule"}
    return rules


def checks_page() -> str:
    rules = check_meanings()
    return page(
        "# Checks",
        "The ids that appear in `checks` and that `skip_checks` takes.",
        "\n".join(["| Id | It passes when |", "|---|---|", *(f"| `{key}` | {rules[key]} |" for key in sorted(rules))]),
    )


def pages() -> dict[Path, str]:
    folder = ROOT / "docs" / "reference"
    written, index = {}, []
    for kind in PLUGIN_KINDS:
        for name, plugin in ansible_doc(kind).items():
            short = name.rpartition(".")[2]
            written[folder / f"{short}.md"] = plugin_page(name, plugin)
            index.append(f"| [{short}]({short}.md) | {kind} | {plugin['doc']['short_description']} |")
    for role in sorted((ROOT / "roles").iterdir()):
        spec = yaml.safe_load((role / "meta" / "argument_specs.yml").read_bytes())["argument_specs"]["main"]
        written[role / "README.md"] = role_page(role.name, spec)
        written[role / "meta" / "main.yml"] = ROLE_META.format(spec["short_description"])
        index.append(f"| [{role.name}](../../roles/{role.name}/README.md) | role | {spec['short_description']} |")
    sections = (f"## {title}\n\n{table(options)}" for title, options in connections().items())
    return written | {
        folder / "connections.md": page("# Connection options", "An option beats the environment.", *sections),
        folder / "checks.md": checks_page(),
        folder / "README.md": page(
            "# Reference",
            "\n".join(["| Name | Kind | Job |", "|---|---|---|", *index]),
            "See also the [connection options](connections.md) and the [checks](checks.md).",
        ),
    }


if __name__ == "__main__":
    for target, content in pages().items():
        target.parent.mkdir(exist_ok=True)
        target.write_text(content)

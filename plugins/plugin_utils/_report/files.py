# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The report's files."""

from __future__ import annotations

import base64
import json
import mimetypes
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import jinja2

from ...module_utils._core.dicts import Json
from ...module_utils._core.errors import InputError
from ...module_utils._core.files import write_atomically
from ...module_utils._core.input_files import given_bytes
from ...module_utils._core.text import markdown_text
from .._record import RunRecord
from . import baseline, document, junit, stored, view
from .document import Provenance, Report

# An unfinished report is rewritten at most this often for each further host, which keeps a fleet's cost linear.
SECONDS_PER_HOST = 0.3
_BASELINE = "baseline.json"
_TEMPLATES = jinja2.FileSystemLoader(Path(__file__).parent)
_HTML = jinja2.Environment(loader=_TEMPLATES, trim_blocks=True, lstrip_blocks=True, autoescape=True)
_MARKDOWN = jinja2.Environment(loader=_TEMPLATES, trim_blocks=True, lstrip_blocks=True, finalize=markdown_text)


@dataclass(frozen=True)
class ReportTarget:
    folder: str
    title: str
    check_mode: bool
    customer: str = ""
    logo: str = ""
    junit_fail_on: str | None = None
    # The fields of a Provenance.
    provenance: Json = field(default_factory=dict)


def logo_address(path: str | None) -> str:
    """The page loads nothing, so the picture is in it."""
    if not (data := given_bytes({"logo": path}, "logo")):
        return ""
    kind = mimetypes.guess_type(str(path).strip())[0] or ""
    if not kind.startswith("image/"):
        raise InputError(f"The logo {path} is not a picture", "Give a PNG, JPEG or SVG file.")
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def write(
    record: RunRecord, target: ReportTarget, finished: bool, others: Sequence[Report] = (), expected: Sequence[str] = ()
) -> tuple[Report, dict[str, str]]:
    """The report, and the path of each file."""
    write_atomically(record.folder / "target.json", json.dumps({**asdict(target), "finished": finished}))
    about: Json = {"title": target.title, "customer": target.customer, "check_mode": target.check_mode}
    about["provenance"] = Provenance(**target.provenance)
    report = document.build(record.steps(), finished=finished, others=others, expected=expected, **about)
    if finished and (earlier := record.folder / _BASELINE).exists():
        report["baseline"] = baseline.compare(json.loads(earlier.read_bytes()), report["clusters"])
    try:
        texts = render(report, target.logo, target.junit_fail_on)
    except (LookupError, TypeError, AttributeError, ValueError, jinja2.UndefinedError):
        if not others:
            raise
        raise InputError("A report to merge has facts that are damaged", "Give each as a run wrote it.") from None
    folder = Path(target.folder)
    folder.mkdir(parents=True, exist_ok=True)
    paths = {}
    for kind, text in texts.items():
        path = folder / ("plan.html" if kind == "plan" else f"report.{kind}")
        write_atomically(path, text)
        paths[kind] = str(path)
    return report, paths


def keep_baseline(record: RunRecord, source: str, variables: Json) -> None:
    """It is read once, at the start, since it may be the very report that this run writes over."""
    if (record.folder / _BASELINE).exists():
        return
    is_missing = not source.startswith(stored.ARTIFACT) and not Path(source).expanduser().exists()
    reports = [] if is_missing else stored.read(source, variables)
    write_atomically(record.folder / _BASELINE, json.dumps(baseline.baseline_of(reports)))


def is_begun(record: RunRecord) -> bool:
    return (record.folder / "target.json").exists()


def refresh(record: RunRecord) -> bool:
    """Bring an unfinished report up to date; false if it is too early for that. The final write reports any trouble."""
    with suppress(OSError):
        path = record.folder / "target.json"
        target = json.loads(path.read_bytes())
        if not target.pop("finished"):
            if time.time() - path.stat().st_mtime < SECONDS_PER_HOST * (record.count_hosts() - 1):
                return False
            write(record, ReportTarget(**target), finished=False)
    return True


def render(report: Report, logo: str = "", junit_fail_on: str | None = None) -> dict[str, str]:
    arranged = view.arrange(report)
    form = _HTML.get_template("plan.html.j2")
    return {
        **({"plan": form.render(arranged, logo=logo)} if report.get("plan_digest") else {}),
        "html": _HTML.get_template("report.html.j2").render(arranged, logo=logo),
        "md": _MARKDOWN.get_template("report.md.j2").render(arranged),
        "json": json.dumps(report, indent=2) + "\n",
        **({"xml": junit.render(report["title"], arranged["clusters"], junit_fail_on)} if junit_fail_on else {}),
    }


def compile_templates() -> None:
    """Before Ansible forks its workers, so that not every task that refreshes the report has to."""
    for name in _TEMPLATES.list_templates():
        if name.endswith((".html.j2", ".css")):
            _HTML.get_template(name)
        elif name.endswith(".md.j2"):
            _MARKDOWN.get_template(name)

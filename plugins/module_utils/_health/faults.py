# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""From what is wrong with single objects to one finding for each rule and status."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from .._core.checks import Check, Rule, Status
from .._core.text import count

# A summary has this many sentences, and a quotation this many characters. The evidence has the other sentences.
MAX_SENTENCES = 5
MAX_QUOTED = 440
MAX_DETAILS = 100


class Fault(NamedTuple):
    """With the status `pass`, it is something that looks like a fault, and is normal at the moment."""

    status: Status
    name: str
    sentence: str
    remedy: str = ""


def findings(rule: Rule, faults: Iterable[Fault], in_order: str) -> list[Check]:
    """`in_order` is the summary when nothing is wrong."""
    every = sorted(faults, key=lambda fault: fault.name)
    by_status = [[fault for fault in every if fault.status == status] for status in ("fail", "warn")]
    if any(by_status):
        return [_finding(rule, own) for own in by_status if own]
    return [rule.passed(" ".join([in_order, *(fault.sentence for fault in every[:MAX_SENTENCES])]))]


def _finding(rule: Rule, faults: list[Fault]) -> Check:
    sentences = list(dict.fromkeys(fault.sentence for fault in faults))
    summary, rest = " ".join(sentences[:MAX_SENTENCES]), sentences[MAX_SENTENCES:]
    evidence = {"objects": list(dict.fromkeys(fault.name for fault in faults))}
    if rest:
        summary += f" There are {len(rest)} more." if len(rest) > 1 else " There is 1 more."
        evidence["more"] = rest[:MAX_DETAILS]
    remedies = dict.fromkeys(fault.remedy for fault in faults)
    return Check(rule.id, faults[0].status, summary, " ".join(remedies), evidence)


def quoted(message: str | None) -> str:
    """A cluster's own words, as the end of a sentence."""
    text = " ".join((message or "").split()).rstrip(".")
    if not text:
        return "."
    if len(text) > MAX_QUOTED:
        # A chain of errors has its subject at the start, and its cause at the end.
        text = f"{text[: MAX_QUOTED // 2]} ... {text[-MAX_QUOTED // 2 :]}"
    return f": {text}."


def duration(span: timedelta) -> str:
    minutes = int(span.total_seconds() // 60)
    if minutes < 1:
        return "less than a minute"
    if minutes < 120:
        return count(minutes, "minute")
    if minutes < 48 * 60:
        return count(minutes // 60, "hour")
    return count(span.days, "day")


def minutes(number: int) -> timedelta:
    return timedelta(minutes=number)

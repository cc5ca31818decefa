# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether Red Hat still supports the cluster."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from .._core.checks import Check, Rule
from .._core.errors import InputError
from .._core.input_values import day
from .._core.versions import Version
from .._providers.base import Provider
from .cluster import Inspected
from .faults import Fault, findings, quoted

END_OF_LIFE = Rule("end_of_life", "The cluster's minor version is supported for at least 60 more days.")
FULL_SUPPORT = Rule("limited_support", "Red Hat has not put a ROSA cluster into limited support.")

NOTICE = timedelta(days=60)
# The ends of maintenance support, and of the first term of Extended Update Support. No cluster knows these dates.
TABLE_OF = "2026-12"
MAINTENANCE_ENDS = {
    "4.12": date(2024, 7, 17),
    "4.13": date(2024, 11, 17),
    "4.14": date(2025, 5, 1),
    "4.15": date(2025, 8, 27),
    "4.16": date(2025, 12, 27),
    "4.17": date(2026, 4, 1),
    "4.18": date(2026, 8, 25),
    "4.19": date(2026, 12, 17),
    "4.20": date(2027, 4, 21),
    "4.21": date(2027, 8, 3),
    "4.22": date(2027, 12, 31),
}
_EXTENDED_ENDS = {"4.18": date(2027, 2, 25), "4.20": date(2027, 10, 21)}
_OWN_DATE = "If your subscription has a later date, give it in end_of_life (in roles: audit_end_of_life)."


def read_dates(given: Mapping[Any, Any] | None) -> dict[str, date]:
    dates = {}
    for key, value in (given or {}).items():
        series = str(key).strip()
        # YAML reads 4.20 as 4.2, and a module gets every key as text.
        if not re.fullmatch(r"\d+\.\d+", series) or series in ("4.1", "4.2", "4.3"):
            raise InputError(f"end_of_life cannot have the key {key}", "Give a minor version in quotes, as in '4.20'.")
        dates[series] = day(value, f"The end_of_life of {series}")
    return dates


def known_end(release: str, provider: Provider | None, own_dates: dict[str, date]) -> tuple[date, str] | None:
    """The last day of support, and who says so."""
    series = Version.of(release).series
    if series in own_dates:
        return own_dates[series], "the option end_of_life"
    if provider and (end := provider.end_of_life(release)):
        return end, provider.title
    if series in MAINTENANCE_ENDS and not is_okd(release):
        return MAINTENANCE_ENDS[series], f"our table of {TABLE_OF}"
    return None


def is_okd(release: str) -> bool:
    return "okd" in release


def end_of_life(cluster: Inspected, own_dates: dict[str, date]) -> list[Check]:
    series, today = cluster.version.series, cluster.now.date()
    if not (known := known_end(cluster.release, cluster.provider, own_dates)):
        return [] if is_okd(cluster.release) else [_beyond_the_table(cluster.version, today)]
    end, source = known
    if end - today > NOTICE:
        return [END_OF_LIFE.passed(f"OpenShift {series} is supported until {end}.", source=source)]
    summary = f"The support of OpenShift {series} {'ended' if end < today else 'ends'} on {end}."
    extended = _EXTENDED_ENDS.get(series)
    if extended and extended > max(today, end) and end == MAINTENANCE_ENDS[series]:
        summary += f" Extended Update Support, which needs a subscription, ends on {extended}."
    remedy = f"Upgrade to a later minor version. {_OWN_DATE}"
    return [END_OF_LIFE.warned(summary, remedy, objects=[series], source=source)]


def _beyond_the_table(version: Version, today: date) -> Check:
    """No minor version has ended before an earlier one."""
    (oldest, first), *_, (_, last) = MAINTENANCE_ENDS.items()
    series = version.series
    if version < Version.of(oldest):
        summary = f"The support of OpenShift {series} ended before {first}."
        return END_OF_LIFE.warned(summary, "Upgrade to a later minor version.", objects=[series])
    if last - today > NOTICE:
        return END_OF_LIFE.passed(f"OpenShift {series} is supported at least until {last}.")
    remedy = "Upgrade this collection, or give the date in end_of_life (in roles: audit_end_of_life)."
    return END_OF_LIFE.unknown(f"Our table of {TABLE_OF} has no end of support for OpenShift {series}.", remedy)


def limited_support(cluster: Inspected) -> list[Check]:
    reasons = cluster.provider.limited_support() if cluster.provider else None
    if reasons is None:
        return []
    remedy = "The service level agreement does not hold meanwhile. Do what it says, or open a support case."
    faults = [
        Fault("fail", summary, f"The cluster is in limited support{quoted(f'{summary}. {details}')}", remedy)
        for summary, details in reasons
    ]
    return findings(FULL_SUPPORT, faults, "The cluster is fully supported.")

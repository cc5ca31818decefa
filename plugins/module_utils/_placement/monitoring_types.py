# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The types of the monitoring operator's settings, two levels deep. A name has the same type wherever it stands."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._core.dicts import Json
from .._core.versions import Version
from . import monitoring_keys

# From here on a number or a boolean is no longer taken for its text.
STRICT = (4, 19)

_TEXT, _SWITCH, _NUMBER, _LIST, _MAPPING = "text", "true or false", "a whole number", "a list", "a mapping"
_NAMES = {
    _SWITCH: "enabled enableAlertmanagerConfig enableCORS enableRequestLogging enableUserAlertmanagerConfig "
    "enableUserWorkload rulesWithoutLabelEnforcementAllowed",
    _NUMBER: "enforcedLabelLimit enforcedLabelNameLengthLimit enforcedLabelValueLengthLimit enforcedSampleLimit "
    "enforcedTargetLimit maxProcs verbosity",
    _TEXT: "clusterID collectionProfile enforcedBodySizeLimit evaluationInterval httpProxy httpsProxy logLevel noProxy "
    "queryLogFile retention retentionSize scrapeInterval telemeterServerURL token",
    _LIST: "additionalAlertmanagerConfigs additionalResourceLabels ignoredNetworkDevices "
    "namespacesWithoutLabelEnforcement remoteWrite secrets tolerations topologySpreadConstraints",
}
# Any other name is that of a mapping.
_TYPES = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_HOLDS_TEXT = ("externalLabels", "ignoredNetworkDevices", "namespacesWithoutLabelEnforcement", "secrets")


class Mistyped(NamedTuple):
    """`unquoted` is for a number or a boolean where text belongs. The value is left out: it may be a token."""

    path: str
    expected: str
    unquoted: bool

    def __str__(self) -> str:
        return f"{self.path} must be {self.expected}" + (" (put it in quotes)" if self.unquoted else "")


def mistyped(component: str, settings: Json, version: Version) -> Iterator[Mistyped]:
    """Among the keys that the release knows."""
    known = monitoring_keys.accepted(component, version)
    for key in (key for key in settings if key in known):
        yield from _faults(key, key, settings[key])
        fields = settings[key] if isinstance(settings[key], dict) else {}
        for field in (field for field in fields if field in known[key]):
            yield from _faults(f"{key}.{field}", field, fields[field])


def _faults(path: str, name: str, value: Any) -> Iterator[Mistyped]:
    expected = _TYPES.get(name, _MAPPING)
    values = [(path, expected, value)]
    if name in _HOLDS_TEXT and _type_of(value) == expected == _MAPPING:
        values += [(f"{path}.{key}", _TEXT, item) for key, item in value.items()]
    elif name in _HOLDS_TEXT and _type_of(value) == expected:
        values += [(f"{path}[{index}]", _TEXT, item) for index, item in enumerate(value)]
    for place, wanted, found in values:
        if found is not None and _type_of(found) != wanted:
            yield Mistyped(place, wanted, unquoted=wanted == _TEXT and isinstance(found, int | float))


def _type_of(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        return _NUMBER
    return {bool: _SWITCH, int: _NUMBER, str: _TEXT, list: _LIST, dict: _MAPPING}.get(type(value))

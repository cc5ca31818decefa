# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: clusters
short_description: Find ARO HCP, ROSA and HyperShift clusters, and those on an ACM hub
version_added: 0.1.0
description:
  - Makes a host of each cluster, in the group C(aro_hcp), C(rosa) or C(hypershift). A private HyperShift cluster on
    Azure is also in C(private_clusters). The file's name has to end with C(openshift.yml) or C(openshift.yaml).
  - Each host gets the variables that name its cluster, and C(openshift_info), which is the cluster as
    M(runbook.openshift.cluster_info) returns it. None of them makes a playbook change anything.
  - A cluster on a hub is in the group C(acm), and is reached through the hub. One that a provider has too is one host,
    in both groups. Each host also gets C(openshift_context_server), so that one kubeconfig can serve a whole fleet.
  - A source that fails ends the command with an error, whatever C(any_unparsed_is_failed) says.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  plugin:
    description: This plugin's name.
    type: str
    required: true
    choices: [runbook.openshift.clusters]
  sources:
    description:
      - Where to look. Each has the options of M(runbook.openshift.cluster_info), which its hosts inherit. For ARO HCP,
        C(subscription_id) can be V(all), for each subscription of the sign-in's tenant.
      - A hub has no C(provider), but C(hub_kubeconfig) and any other of the options that begin with C(hub_).
      - A secret is refused, as it would reach the hosts and the cache. It comes from the environment or from a file.
    type: list
    elements: dict
    required: true
  filters:
    description: Conditions on a cluster's variables, all of which have to hold.
    type: list
    elements: str
    default: []
  hostname:
    description: The expression that gives a host its name. Two clusters with one name are an error.
    type: str
    default: openshift_info.name
extends_documentation_fragment:
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
"""

EXAMPLES = r"""
plugin: runbook.openshift.clusters
sources:
  - provider: aro_hcp
    subscription_id: all
  - provider: rosa
  - hub_kubeconfig: ~/.kube/hub
  - provider: hypershift
    management_kubeconfig: ~/.kube/management
    port_forward: true
filters:
  - openshift_info.state != 'deleting'
keyed_groups:
  - key: openshift_info.region
    prefix: region
"""

from typing import Any

from ansible import constants
from ansible.errors import AnsibleError, AnsibleParserError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
from ansible.utils.unsafe_proxy import wrap_var

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError, RunbookError
from ..module_utils._core.trace import listening
from ..plugin_utils._discovery import discover_all, read_source
from ..plugin_utils._trace import TraceOutput


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):  # type: ignore[misc]
    NAME = "runbook.openshift.clusters"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith(("openshift.yml", "openshift.yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path)
        try:
            self._read_config_data(path)
            self._add_all(self._hosts(path, cache))
        except Exception as error:
            # By default Ansible only warns, and goes on without these clusters.
            constants.INVENTORY_ANY_UNPARSED_IS_FAILED = True
            if isinstance(error, RunbookError):
                raise AnsibleParserError(str(error)) from None
            raise

    def _hosts(self, path: str, may_read_cache: bool) -> list[Json]:
        sources = list(map(read_source, self.get_option("sources")))
        key, caching = self.get_cache_key(path), self.get_option("cache")
        stored = self._cache.get(key) if caching and may_read_cache else None
        if stored and stored["sources"] == sources:
            return list(stored["hosts"])
        with listening(TraceOutput("inventory").write):
            hosts = discover_all(sources)
        if caching:
            self._cache[key] = {"sources": sources, "hosts": hosts}
        return hosts

    def _add_all(self, hosts: list[Json]) -> None:
        ids: dict[str, str] = {}
        strict, naming = self.get_option("strict"), self.get_option("hostname")
        for host in hosts:
            # ansible-core 2.16 would take a cluster's text for a template.
            variables, info = wrap_var(host["variables"]), host["variables"]["openshift_info"]
            if not all(boolean(self._value(each, variables), strict=False) for each in self.get_option("filters")):
                continue
            name = str(info["name"] if naming == "openshift_info.name" else self._value(naming, variables))
            if ids.setdefault(name, info["id"]) != info["id"]:
                raise InputError(
                    f"Two clusters would be the host {name}: {ids[name]} and {info['id']}",
                    "Set hostname, as in: openshift_info.name ~ '-' ~ openshift_info.region",
                )
            for group in host["groups"]:
                self.inventory.add_host(name, self.inventory.add_group(group))
            for key, value in variables.items():
                self.inventory.set_variable(name, str(key), value)
            self._set_composite_vars(self.get_option("compose"), variables, name, strict)
            self._add_host_to_composed_groups(self.get_option("groups"), variables, name, strict)
            self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, name, strict)

    def _value(self, expression: str, variables: Json) -> Any:
        try:
            return self._compose(expression, variables)
        except AnsibleError as error:
            cluster = variables["openshift_info"]["name"]
            raise InputError(
                f"'{expression}' fails for {cluster}: {error}", "Correct it, or give it a default."
            ) from None

"""A program that registers a provider before any plugin is loaded, and prints what the plugins then know of it."""

import json
from importlib import import_module

from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from ansible_collections.runbook.openshift.plugins.module_utils._providers import registry
from ansible_collections.runbook.openshift.plugins.module_utils._providers.base import Provider
from ansible_collections.runbook.openshift.plugins.module_utils._providers.model import Cluster

OPTIONS = {"fake_project": {"type": "str"}, "fake_token": {"type": "str", "no_log": True}}


class Fake(Provider):
    name = "fake"
    title = "Fake"
    option_spec = OPTIONS
    subgroups = ("fake_edge",)
    # Nothing here comes near a pool.
    traits = read_cluster = runs_on = pools = versions = normalize = preflight = send = None

    def clusters(self):
        project = self.run.params["fake_project"]
        return [
            Cluster(name, self.name, f"{project}/{name}", state, "4.20.8", None, name, None, None, private=False)
            for name, state in (("core", "succeeded"), ("edge", "failed"))
        ]

    def host_variables(self, cluster):
        return {"openshift_cluster": cluster.id}

    def subgroups_of(self, cluster):
        return ["fake_edge"] if cluster.region == "edge" else []


def plugin(name):
    return import_module(f"ansible_collections.runbook.openshift.plugins.{name}")


def main():
    registry.PROVIDERS[Fake.name] = Fake
    arguments, discovery = plugin("plugin_utils._arguments"), plugin("plugin_utils._discovery")
    spec = plugin("modules.nodepool").SPEC
    host = {"group_names": ["fake_edge"], "inventory_hostname": "edge", "openshift_fake_project": "shop"}
    source = discovery.read_source({"provider": "fake", "fake_project": "shop"})
    _, checks = plugin("module_utils._clusters.listing").list_clusters(Run(source, print))
    seen = {
        "spec": spec,
        "documented": json.loads(plugin("doc_fragments._connections").ModuleDocFragment.CLUSTER)["options"],
        "groups": arguments.GROUPS,
        "arguments": arguments.from_host_variables(spec, {}, host, lambda value: value),
        "hosts": discovery.discover_all([source]),
        "statuses": [check.status for check in checks],
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main()

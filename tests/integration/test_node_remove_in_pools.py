# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One node of a HyperShift pool is replaced."""

from functools import partial

from sandbox.hypershift.cluster_api import cluster_api
from sandbox.kubernetes.machines import NODES
from workloads import Apps


def test_its_machine_is_deleted_after_our_drain_and_the_pool_makes_another(private, world, writes):
    private.prepare()
    private.cluster(node_pool_replicas=2)
    guest = private.management.guest("private-hc")
    apps, [group] = Apps(guest.api), guest.fleet.groups
    apps.deploy()
    name = min(apps.nodes())
    given = {"kubeconfig": guest.admin_kubeconfig, "nodes": [name], "soak_seconds": 0}
    remove = partial(private, "node_remove", provider="hypershift", **given)
    assert "Give provider and cluster" in private("node_remove", fails=True, **given)["msg"]
    assert f"names {name} as its node" in remove(fails=True)["msg"]
    with cluster_api(world.context, private.api, "clusters-private-hc", guest.api, group):
        writes()
        planned = remove(check=True)
        assert ([each["action"] for each in planned["changes"]], writes()) == (["cordon", "drain", "replace"], [])
        with apps.watching() as serving:
            assert remove()["changes"] == planned["changes"]
        names = [node["metadata"]["name"] for node in guest.api.items(NODES)]
        assert (min(serving), len(names), name in names) == (2, 2, False)
        again = remove()
    apps.clear()
    assert (again["changed"], again["removed"]) == (False, [{"name": name, "through": "pool"}])

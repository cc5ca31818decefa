"""adopt: what it writes has no drift, and it writes over nothing."""

from functools import partial

import pytest
import yaml

from sandbox.hypershift.objects import API
from sandbox.openshift.ingress import CONTROLLERS

INFRA = "node-role.kubernetes.io/infra"
CONNECTION = ("openshift_kubeconfig", "openshift_management_kubeconfig", "openshift_port_forward", "audit_end_of_life")


@pytest.fixture
def adopted(playbook, world, environment, tmp_path, writes):
    """Adopts a host that declares nothing. An audit must then find no drift, and production must write nothing."""

    def run(group, name):
        own = yaml.safe_load(world.inventory.read_bytes())[group]["hosts"][name]
        (tmp_path / "inventory").mkdir()
        hosts = {group: {"hosts": {name: {key: own[key] for key in CONNECTION if key in own}}}}
        (tmp_path / "inventory" / "hosts.yml").write_text(yaml.safe_dump(hosts))
        environment["ANSIBLE_INVENTORY"] = str(tmp_path / "inventory")
        writes()
        output = playbook("adopt", adopt_dir="inventory", openshift_require_plan=True).output
        assert playbook("audit", audit_drift_fails=True).checks("drift")[name]["status"] == "pass"
        assert (playbook("production").changes, [each for each in writes() if "portforward" not in each]) == ([], [])
        return (tmp_path / "inventory" / "host_vars" / f"{name}.yml").read_text(), output

    return run


def test_adopting_aro_hcp(adopted, aro):
    marks = {"labels": [{"key": "tier", "value": "1"}], "taints": [{"key": "gpu", "effect": "NoSchedule"}]}
    pool = aro.aro.seed_pool(aro.lab, "gpu", "Standard_D8s_v5", "4.21.3", autoScaling={"min": 1, "max": 3}, **marks)
    pool.tags = {"ManagedBy": "Terraform", "note": "{{ 7*7 }}"}
    aro.lab.inside.api.ready()
    text, output = adopted("aro_hcp", "aro-lab")
    assert "# Pool gpu seems to be managed by Terraform (tag ManagedBy)." in text
    assert "[sole_manager]" in output
    assert yaml.safe_load(text.replace("!unsafe ", ""))["openshift_nodepools"] == [
        {
            "name": "gpu",
            "instance_type": "Standard_D8s_v5",
            "autoscaling": {"min": 1, "max": 3},
            "labels": {"tier": "1"},
            "taints": marks["taints"],
            "tags": pool.tags,
        },
        {"name": "workers", "instance_type": "Standard_D4s_v6", "replicas": 2},
    ]


def test_adopting_rosa(adopted, module, hcp):
    hcp.add_infra()
    module("infra_placement", kubeconfig=hcp.kubeconfig, components=["ingress", "registry", "dns"])
    variables = yaml.safe_load(adopted("rosa", "rosa-hcp")[0])
    assert variables.pop("openshift_nodepools")[0] == {
        "name": "own-3",
        "instance_type": "m5.xlarge",
        "replicas": 1,
        "zone": "us-east-1a",
        "subnet": "subnet-0aaaaaaaaaaaaaaaa",
        "labels": {INFRA: ""},
        "taints": [{"key": INFRA, "effect": "NoSchedule"}],
    }
    assert variables == {
        "openshift_cluster_id": hcp.cluster.uuid,
        "infra_nodes_state": "present",
        "infra_nodes_create_pools": False,
        "infra_nodes_components": ["ingress", "registry", "dns"],
    }


def test_adopting_a_hosted_cluster(adopted, private):
    private.prepare()
    private.cluster(node_pool_replicas=2)
    (pool,) = private.api.items(f"{API}/nodepools")
    name, tracked = pool["metadata"]["name"], {"annotations": {"argocd.argoproj.io/tracking-id": "fleet"}}
    private.api.patch(f"{API}/namespaces/clusters/nodepools/{name}", {"metadata": tracked})
    text, _ = adopted("private_clusters", "private-hc")
    assert f"# Pool {name} seems to be managed by Argo CD" in text
    assert [each["replicas"] for each in yaml.safe_load(text)["openshift_nodepools"]] == [2]


def test_on_rosa_no_file_is_written_over_or_hidden(module, rosa, hcp, tmp_path):
    adopt = partial(module, "adopt", provider="rosa", cluster="rosa-hcp", kubeconfig=hcp.kubeconfig, dest=".", name="a")
    path = tmp_path / "host_vars" / "a.yml"
    assert (adopt(check=True)["changed"], path.exists()) == (True, False)
    adopt()
    edited = "\ufeff" + path.read_text().replace("\n", "\r\n") + "own_password: !vault hunter2\r\n"
    path.write_bytes(edited.encode())
    assert adopt()["status"]["host_vars_current"] == "pass"

    rosa.backend.seed_pool(rosa.hcp, "batch", 1)
    rosa.hcp.properties = {"rosa_tf_version": "1.7.0"}
    hcp.api.patch(f"{CONTROLLERS}/default", {"spec": {"nodePlacement": {"nodeSelector": {"matchLabels": {INFRA: ""}}}}})
    result = adopt()
    assert (result["changed"], path.read_bytes().decode()) == (False, edited)
    assert {result["status"][key] for key in ("host_vars_current", "sole_manager", "placement_adopted")} == {"warn"}
    assert ("+  - name: batch" in result["difference"], "hunter2" in str(result)) == (True, False)

    (tmp_path / "host_vars" / "b").mkdir()
    assert adopt(name="b")["path"].endswith("host_vars/b/adopted.yml")
    assert adopt(name="c", kubeconfig="missing", fails=True)["status"]["cluster_access"] == "unknown"
    assert adopt(name="c", cluster="rosa-classic", fails=True)["status"]["same_cluster"] == "fail"
    assert "names no cluster" in module("adopt", dest=".", name="web", fails=True)["msg"]


def test_a_rosa_replacement_drops_no_field_in_silence(module, rosa, hcp, writes):
    aws = {"instance_type": "m5.xlarge", "capacity_reservation": {"id": "cr-01"}}
    rosa.backend.seed_pool(rosa.hcp, "reserved", 1, aws_node_pool=aws, image_type="Default")
    pools = [{"name": "larger", "replaces": "reserved", "instance_type": "m5.2xlarge"}]
    replace = partial(
        module, "nodepool_set", provider="rosa", cluster="rosa-hcp", kubeconfig=hcp.kubeconfig, pools=pools
    )
    refused = replace(fails=True)
    assert ("has aws_node_pool.capacity_reservation=id=cr-01. We" in refused["msg"], writes()) == (True, [])
    assert replace(check=True, skip_checks=["fields_kept"])["changed"] is True

import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]


ROLES = sorted(path.name for path in (ROOT / "roles").iterdir())


@pytest.mark.parametrize(
    "role", [pytest.param(role, marks=[pytest.mark.package] * (role == "bundle")) for role in ROLES]
)
def test_scenario(role, environment, world, pip_environment):
    environment |= pip_environment if role == "bundle" else {}
    hosts = yaml.safe_load((ROOT / "extensions" / "molecule" / role / "converge.yml").read_bytes())[0]["hosts"]
    # On a busy machine its start would outlast a client's patience.
    for name in hosts.replace("private-hc", "management").split(","):
        world.clusters[name].api.ready()
    command = ["molecule", "test", "--scenario-name", role]
    done = subprocess.run(
        command, env=environment, cwd=ROOT, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert (done.stdout + done.stderr).count("PLAY RECAP") == 2
    assert "no hosts matched" not in done.stdout + done.stderr


def test_the_live_scenario_is_off_until_asked_for_and_leaves_no_pool(environment, aro, writes, tmp_path):
    def run(**more):
        command = ["molecule", "test", "--scenario-name", "live", "--", "--limit=aro-lab", f"-ereport_dir={tmp_path}"]
        done = subprocess.run(
            command, env=environment | more, cwd=ROOT, capture_output=True, stdin=subprocess.DEVNULL, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr

    run()
    assert writes() == []
    run(RUNBOOK_LIVE_VM_SIZE="Standard_D4s_v5")
    assert [write.split()[0] for write in writes() if "runbook-live" in write and "nodePools" in write] == [
        "PUT",
        "PATCH",
        "DELETE",
    ]
    assert (list(aro.lab.pools), (tmp_path / "report.json").exists()) == (["workers"], True)

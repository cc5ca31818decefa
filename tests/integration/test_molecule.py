import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Each scenario, and the control plane that it needs from the start.
SCENARIOS = {"aro_hcp": "aro-lab", "rosa": "rosa-hcp", "hypershift": "management", "on_premises": "onprem"}


@pytest.mark.parametrize("scenario", [*SCENARIOS, pytest.param("bundle", marks=pytest.mark.package)])
def test_scenario(scenario, environment, world, pip_environment):
    if scenario == "bundle":
        environment |= pip_environment
    else:
        # On a busy machine its start would outlast a client's patience.
        world.clusters[SCENARIOS[scenario]].api.ready()
    command = ["molecule", "test", "--scenario-name", scenario]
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

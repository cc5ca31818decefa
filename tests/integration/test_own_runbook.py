# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A customer's own checks and changes, with the example in examples/own-runbook."""

import json
import shutil
import subprocess
import tarfile
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from tools.reference import ROOT

CRON_JOBS = "/apis/batch/v1/namespaces/ocp-etcd-backup/cronjobs"
OWN = yaml.safe_load((ROOT / "examples/own-runbook/inventory.yml").read_bytes())["on_premises"]["vars"]
SCHEDULE = ("update", "ocp-etcd-backup/etcd-backup")


@pytest.fixture
def backup(aro, inventory, tmp_path):
    """Call it with the age of the last backup in hours. It returns the CronJob's schedule."""
    api = aro.lab.inside.api
    shutil.copytree(ROOT / "examples/own-runbook/roles", tmp_path / "roles")
    inventory({"aro-lab": OWN | {"openshift_nodepools": [], "kata_pull_secret": ""}})
    api.create("/api/v1/namespaces", {"metadata": {"name": "ocp-etcd-backup"}})
    pod = {"restartPolicy": "Never", "containers": [{"name": "backup", "image": "backup"}]}
    spec = {"schedule": "0 0 * * 0", "suspend": True, "jobTemplate": {"spec": {"template": {"spec": pod}}}}
    api.create(CRON_JOBS, {"metadata": {"name": "etcd-backup"}, "spec": spec})

    def last_ran(hours):
        time = (datetime.now(UTC) - timedelta(hours=hours)).strftime("%Y-%m-%dT%H:%M:%SZ")
        api.patch(f"{CRON_JOBS}/etcd-backup/status", {"status": {"lastSuccessfulTime": time}})
        return api.get(f"{CRON_JOBS}/etcd-backup")["spec"]["schedule"]

    yield last_ran
    api.delete(f"{CRON_JOBS}/etcd-backup")


@pytest.mark.oldest
def test_the_example_is_audited_planned_approved_and_rolled_out(backup, playbook, writes, aro):
    backup(30)
    audited = playbook("audit", fails=True)
    assert (audited.checks("etcd_backup")["aro-lab"]["status"], audited.checks("drift")["aro-lab"]["status"]) == (
        "fail",
        "warn",
    )
    assert "The etcd backup is recent" in (audited.folder / "reports/report.html").read_text()
    assert "The cluster was not changed. The last etcd backup" in playbook("production", fails=True).output

    backup(1)
    empty = playbook("production", "--check", etcd_backup_schedule_cron="0 0 * * 0").keep()
    assert (
        "The approved plan does not have: update CronJob"
        in playbook("production", fails=True, openshift_approved_plan=empty).output
    )
    planned = playbook("production", "--check")
    assert (planned.changes, writes()) == ([SCHEDULE], [])
    plan = planned.keep()
    assert (
        "[deadline]"
        in playbook(
            "production", fails=True, openshift_approved_plan=plan, openshift_deadline="2020-01-01T00:00Z"
        ).output
    )
    assert backup(1) == "0 0 * * 0"

    # Only the host's own sign-in leads to the cluster.
    admin = aro.lab.inside.admin_kubeconfig.read_text()
    done = playbook("production", openshift_approved_plan=plan, openshift_kubeconfig=admin)
    assert (done.changes, done.verdicts, backup(1)) == (
        [SCHEDULE],
        {"aro-lab": "pass"},
        OWN["etcd_backup_schedule_cron"],
    )


@pytest.mark.oldest
def test_a_users_text_stays_text_and_what_would_mislead_is_refused(playbook, tmp_path):
    text = "<script>A{{ 7*7 }}Z</script> | ]]>"
    (tmp_path / "text").write_text(text)
    own = "{{ lookup('file', 'text') }}"

    def check(**options):
        return {
            "runbook.openshift.check": {"id": "mine", "status": " Warn", "summary": own} | options,
            "ignore_errors": True,
        }

    change = {"action": "Restart", "kind": "channel", "name": "{{ item }}", "after": {"note": own}}
    tasks = [check(), check(id="quota"), check(status="ok"), check(evidence={"big": "x" * 70000})]
    tasks += [
        {"runbook.openshift.change": change, "loop": ["a", "b"]},
        {"runbook.openshift.report": {"junit_fail_on": "warn"}},
    ]
    played = playbook(tasks, "--check")
    assert (played.checks("mine")["aro-lab"]["summary"], played.changes) == (text, [("restart", "a"), ("restart", "b")])
    output = " ".join(played.output.split())
    assert all(each in output for each in ("a check of this collection", "status cannot be 'ok'", "larger than 64 KiB"))
    pages = "".join(path.read_text() for path in (tmp_path / "reports").iterdir() if path.suffix != ".json")
    assert ("<script>" in pages, "A49Z" in pages + played.output) == (False, False)
    assert playbook(tasks[-2:], openshift_approved_plan=played.keep()).changes == [("restart", "a"), ("restart", "b")]


@pytest.mark.package
def test_the_bundle_carries_it_and_no_secret(backup, playbook, environment, pip_environment, tmp_path, secrets):
    hidden = {"vaulted": "only-in-the-vault-1", "typed": "typed-in-clear-2", "from_environment": "in-the-environment-3"}
    (tmp_path / "group_vars/all").mkdir(parents=True)
    (tmp_path / "group_vars/all/vault.yml").write_text(yaml.safe_dump({"bucket": hidden["vaulted"]}))
    own = {
        "site_bucket": "{{ bucket }}",
        "site_admin_pw": hidden["typed"],
        "site_name": "Graz",
        "site_user": "{{ lookup('env', 'SITE') }}",
    }
    (tmp_path / "group_vars/all/site.yml").write_text(
        yaml.safe_dump(own | {"login": hidden["typed"], "unread": hidden["typed"]})
    )
    (tmp_path / "password").write_text("open")
    (tmp_path / "site.yml").write_text("- hosts: all\n  gather_facts: false\n  tasks:\n    - debug: {var: login}\n")
    (tmp_path / "roles/etcd_backup_check/.env").write_text(hidden["typed"])
    environment |= {"SITE": hidden["from_environment"], "ANSIBLE_VAULT_PASSWORD_FILE": str(tmp_path / "password")}
    subprocess.run(
        ["ansible-vault", "encrypt", "group_vars/all/vault.yml"],
        cwd=tmp_path,
        env=environment,
        check=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    sandbox = dict(environment)
    environment |= pip_environment
    chosen = {"bundle_own_playbooks": ["site.yml"], "bundle_variables": "site_*"}
    (leak := tmp_path / "roles/etcd_backup_check/defaults/more.yml").write_text("backup_password: hunter2\n")
    assert "[bundle_files]" in playbook("bundle", fails=True, **chosen).output
    leak.unlink()
    playbook("bundle", **chosen)
    with tarfile.open(tmp_path / "runbook-openshift-bundle.tar.gz") as archive:
        archive.extractall(tmp_path / "out", [each for each in archive if "/wheels/" not in each.name], filter="data")
    root = tmp_path / "out/runbook-openshift"
    everything = "".join(path.read_text(errors="replace") for path in root.rglob("*") if path.is_file())
    assert ([each for each in hidden.values() if each in everything], secrets(everything)) == ([], [])
    assert all(
        name in (root / "WITHHELD.md").read_text()
        for name in ("site_bucket", "site_admin_pw", "site_user", "login", "unread", ".env")
    )
    assert "site_name: Graz" in (root / "inventory.yml").read_text()
    configured = yaml.safe_load((root / "aap/vars/templates.yml").read_bytes())
    playbooks = sorted(each["playbook"] for each in configured["controller_templates"])
    assert playbooks == sorted(str(path.relative_to(root)) for path in (root / "playbooks").iterdir())
    assert (len(playbooks), len(configured["controller_workflows"])) == (4, 1)

    backup(1)
    shutil.rmtree(tmp_path / "roles")
    customers = {
        key: value
        for key, value in sandbox.items()
        if key not in ("ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_INVENTORY", "PYTHONPATH")
    }
    done = subprocess.run(
        ["ansible-playbook", "playbooks/production.yml"],
        cwd=root,
        env=customers,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        check=False,
    )
    assert (done.returncode, backup(1)) == (0, OWN["etcd_backup_schedule_cron"]), done.stdout + done.stderr
    assert "etcd_backup" in json.dumps(json.loads((root / "reports/report.json").read_bytes()))

"""The collection as users get it. pip asks the package index here; all else stays on loopback."""

import os
import shutil
import subprocess
import sys
import tarfile

import pytest
import yaml

from tools.reference import ROOT

pytestmark = pytest.mark.package

TOOLS = ROOT / ".venv-release" / "bin"
MANIFESTS = ("FILES.json", "MANIFEST.json")


def run(*command, env=None, cwd=ROOT):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(list(map(str, command)), env=env, cwd=cwd, check=False, **streams)
    assert done.returncode == 0, done.stdout[-8000:]
    return done.stdout


@pytest.fixture(autouse=True)
def compile_only_what_is_imported(monkeypatch):
    monkeypatch.setenv("PIP_COMPILE", "0")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def tarball(tmp_path):
    run("ansible-galaxy", "collection", "build", "--output-path", tmp_path / "built")
    return next((tmp_path / "built").iterdir())


def lab(environment, venv, cwd, *flags):
    """With nothing of the checkout or its environment in reach, but the sandbox's stand-in programs."""
    own = {key: value for key, value in environment.items() if key not in ("PYTHONPATH", "ANSIBLE_PYTHON_INTERPRETER")}
    own["PATH"] = f"{venv / 'bin'}{os.pathsep}{own['PATH']}"
    assert "failed=0" in run(venv / "bin" / "ansible-playbook", *flags, env=own, cwd=cwd)


def test_the_tarball_is_small_and_passes_galaxys_and_the_docs_checks(tarball, tmp_path):
    with tarfile.open(tarball) as archive:
        tops = {name.split("/")[0] for name in archive.getnames()}
        assert not [name for name in archive.getnames() if "__pycache__" in name or "/." in name]
    assert tops == {
        *(
            "FILES.json",
            "MANIFEST.json",
            "CHANGELOG.rst",
            "LICENSE",
            "README.md",
            "requirements.txt",
            *(f"requirements-{part}.txt" for part in ("aro-hcp", "rosa", "private-cluster", "add-nodes", "boot")),
        ),
        *(".ansible-lint", "aap", "changelogs", "docs", "examples", "meta", "playbooks", "plugins", "roles"),
    }
    assert tarball.stat().st_size < 1024 * 1024
    home = tmp_path / "installed"
    tools = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    tools |= {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}", "ANSIBLE_COLLECTIONS_PATH": str(home)}
    run("ansible-galaxy", "collection", "install", "--offline", tarball, env=tools)
    said = run(TOOLS / "python", "-m", "galaxy_importer.main", tarball, env=tools, cwd=tmp_path)
    assert [line for line in said.splitlines() if line.startswith(("WARNING", "ERROR"))] == [], said
    run(
        TOOLS / "antsibull-docs",
        "lint-collection-docs",
        "--plugin-docs",
        "--skip-rstcheck",
        home / "ansible_collections/runbook/openshift",
        env=tools,
    )
    run(TOOLS / "antsibull-changelog", "lint-changelog-yaml", "changelogs/changelog.yaml", env=tools)

    shutil.copy(ROOT / "aap" / "execution-environment.yml", tmp_path)
    shutil.copy(tarball, tmp_path / "runbook-openshift.tar.gz")
    (tmp_path / "oc").touch()
    run(TOOLS / "ansible-builder", "create", "--output-filename", "Containerfile", env=tools, cwd=tmp_path)
    assert (tmp_path / "context" / "_build" / "programs" / "oc").exists()
    assert "kubernetes>=" in run(TOOLS / "ansible-builder", "introspect", home, env=tools)


def test_git_installs_the_same_files_as_the_tarball(tmp_path):
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    run("ansible-galaxy", "collection", "build", "--output-path", tmp_path / "built", cwd=tmp_path / "clone")
    installed = {}
    for source, origin in {"tarball": next((tmp_path / "built").iterdir()), "git": f"git+{ROOT.as_uri()},HEAD"}.items():
        alone = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        alone["ANSIBLE_COLLECTIONS_PATH"] = str(tmp_path / source)
        run("ansible-galaxy", "collection", "install", origin, env=alone, cwd=tmp_path)
        root = tmp_path / source / "ansible_collections" / "runbook" / "openshift"
        files = [path for path in root.rglob("*") if path.is_file() and path.name not in MANIFESTS]
        installed[source] = {path.relative_to(root): path.read_bytes() for path in files}
    assert len(installed["git"]) > 300
    assert installed["git"] == installed["tarball"]


def test_the_lab_passes_from_a_fresh_install(tarball, environment, world, tmp_path):
    world.clusters["aro-lab"].api.ready()
    home, venv = tmp_path / "collections", tmp_path / "venv"
    environment["ANSIBLE_COLLECTIONS_PATH"] = str(home)
    del environment["PYTHONPATH"]
    run("ansible-galaxy", "collection", "install", tarball, env=environment, cwd=tmp_path)
    run(sys.executable, "-m", "venv", venv)
    run(
        venv / "bin" / "pip",
        "install",
        "--requirement",
        home / "ansible_collections/runbook/openshift/requirements.txt",
    )
    # The bundle's test runs all of it, from the same files and requirements.
    lab(environment, venv, tmp_path, "runbook.openshift.lab", f"--limit={os.environ.get('LAB_HOSTS') or 'aro-lab'}")


def test_the_lab_passes_from_a_bundle_that_has_no_secret_and_needs_no_index(
    playbook, inventory, world, environment, pip_environment, tmp_path
):
    # On a busy machine a cluster's start would outlast a client's patience.
    world.start_clusters()
    kubeconfig = world.clusters["aro-lab"].admin_kubeconfig.read_text()
    marks = {
        "openshift_kubeconfig": kubeconfig,
        "openshift_secret": environment["AZURE_SECRET"],
        "unrelated": "left-out",
    }
    inventory({"aro-lab": marks, "rosa-hcp": {}, "rosa-classic": {}, "private-hc": {}, "onprem": {}})
    sandbox_ca = environment["REQUESTS_CA_BUNDLE"]
    environment |= pip_environment
    chosen = {"bundle_playbooks": "lab, audit", "report_customer": "Example Corp"}
    assert playbook("bundle", "--check", **chosen).changes == playbook("bundle", **chosen).changes != []
    assert playbook("bundle", **chosen).changes == []
    run("tar", "-xf", "runbook-openshift-bundle.tar.gz", cwd=tmp_path)
    root = tmp_path / "runbook-openshift"

    secrets = {
        "secret_aro_lab_openshift_kubeconfig": kubeconfig,
        "secret_aro_lab_openshift_secret": environment["AZURE_SECRET"],
        "secret_onprem_add_nodes_defaults_redfish_password": world.datacenter.bmc.password,
    }
    assert yaml.safe_load((root / "secrets.example.yml").read_bytes()).keys() == secrets.keys()
    hidden = [yaml.safe_load(kubeconfig)["users"][0]["user"]["client-key-data"], *secrets.values(), "left-out"]
    everything = b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file())
    assert [each for each in hidden if each.encode() in everything] == []
    assert "playbooks/lab.yml -e @secrets.yml" in (root / "GUIDE.md").read_text()

    (root / "secrets.yml").write_text(yaml.safe_dump(secrets))
    offline = {
        key: value
        for key, value in environment.items()
        if key not in ("ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_INVENTORY", "PYTHONPATH")
    }
    offline |= {"PIP_INDEX_URL": "http://127.0.0.1:1/", "PYTHON": sys.executable, "HOME": str(tmp_path)}
    offline["REQUESTS_CA_BUNDLE"] = sandbox_ca
    run(root / "install.sh", env=offline)
    lab(offline, root / "venv", root, "playbooks/lab.yml", "-e@secrets.yml")
    assert "Example Corp" in (root / "reports" / "report.html").read_text()

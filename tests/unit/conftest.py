import os

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AZURE_", "ANSIBLE_AZURE_", "K8S_AUTH_", "KUBE", "OCM_", "ROSA_", "RHCS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def run_with(monkeypatch):
    def make(environment=None, **options):
        for name, value in (environment or {}).items():
            monkeypatch.setenv(name, value)
        return Run(options, progress=lambda _: None)

    return make

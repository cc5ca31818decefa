PYTHON ?= python3
export PYTHON

COLLECTIONS := $(shell $(PYTHON) tools/environment.py path)
IN_VENV = ANSIBLE_COLLECTIONS_PATH="$(COLLECTIONS)" PYTHONPATH="$(COLLECTIONS)" PATH="$(CURDIR)/$(1)/bin:$$PATH"
PARALLEL := --numprocesses 3 --dist loadgroup --no-loadscope-reorder --durations 10
DEV := $(call IN_VENV,.venv)

.PHONY: demo test quick unit lint sanity test-oldest test-newest test-package faults bench docs dev

demo: ## Run the lab against the sandbox
	tests/sandbox/run --start-clusters -- ansible-playbook runbook.openshift.lab

test: dev ## Unit, sandbox, integration and molecule tests
	$(DEV) pytest $(PARALLEL) $(TESTS)

quick: lint unit ## Lint and unit tests

unit: dev
	$(DEV) pytest tests/unit

lint: dev
	$(DEV) ruff check .
	$(DEV) ruff format --check .
	$(DEV) MYPYPATH="$(COLLECTIONS):tests" mypy -p ansible_collections.runbook.openshift.plugins -p sandbox -p benchmarks -p tools
	$(DEV) ansible-lint --offline

sanity: dev ## The tests of ansible-test sanity that need no download
	$(DEV) python tools/sanity.py

test-oldest: ## The tests marked `oldest`, on ansible-core 2.16 and the SDKs that azure.azcollection pins
	@$(PYTHON) tools/environment.py oldest
	$(call IN_VENV,.venv-oldest) pytest $(PARALLEL) -m oldest

test-newest: dev ## `test`, on the newest Python, ansible-core and libraries
	@"$${NEWEST_PYTHON:-$$(.venv/bin/python -P tests/sandbox/binaries.py --newest-python)}" tools/environment.py newest
	$(call IN_VENV,.venv-newest) pytest $(PARALLEL) $(TESTS)

test-package: dev ## Build the tarball, check it as Galaxy would, and run the lab from each kind of install
	@$(PYTHON) tools/environment.py release
	$(DEV) pytest -m package -k tarball_is_small # alone, as the importer's lint has a time limit
	$(DEV) pytest --numprocesses 2 --durations 5 -m package -k 'not tarball_is_small'

faults: dev ## Kill every workflow at every write, run it on a bad network, and look for its secrets
	$(DEV) FAULTS=$${FAULTS:-all} pytest $(PARALLEL) -m '' tests/integration/test_faults.py tests/integration/test_secrets.py $(TESTS)

bench: ## Time and memory beside peers, in about 40 minutes. docs/performance.md has the values of ONLY
	@$(PYTHON) tools/environment.py bench
	$(call IN_VENV,.venv-bench) PYTHONPATH="$(COLLECTIONS):tests" python -m benchmarks $(ONLY)

docs: dev ## Write docs/reference and aap/ from the source
	$(DEV) python -m tools.aap
	$(DEV) python tools/reference.py
	$(DEV) python -m tools.interface

dev:
	@$(PYTHON) tools/environment.py dev

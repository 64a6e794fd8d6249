PYTHON ?= python3
VENV ?= .venv
PEERS ?= .peers
HELM3 := $(abspath $(PEERS))/helm3
export PATH := $(abspath $(VENV))/bin:$(abspath $(PEERS))/bin:$(PATH)

PEER_PACKAGES := kubernetes-helm=4.2 kyverno-cli=1.17 kubernetes-server=1.34 kubernetes-client=1.34 \
	helmfile etcd actionlint openssl

.PHONY: render test snapshots test-install test-peers bench schemas constraints

render: $(VENV)/.installed
	@$(VENV)/bin/templater render -e prod

test: $(VENV)/.installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/coverage erase
	$(VENV)/bin/coverage run -m pytest -n auto
	$(VENV)/bin/coverage combine --quiet
	$(VENV)/bin/coverage report

snapshots: $(VENV)/.installed
	$(VENV)/bin/pytest tests/test_snapshots.py --snapshot-update

# Installs the package outside the checkout: from a wheel, from a git URL, and as a pre-commit hook.
test-install: $(VENV)/.installed
	$(VENV)/bin/pytest tests/install

# Needs micromamba and Chromium on PATH.
test-peers: $(VENV)/.installed $(PEERS)/.installed
	$(VENV)/bin/pytest tests/peers
	PATH="$(HELM3)/bin:$$PATH" $(VENV)/bin/pytest $(addprefix tests/peers/test_helm_,charts.py releases.py remote.py)

bench: $(VENV)/.installed $(PEERS)/.installed
	$(VENV)/bin/python -m compileall -q templater
	$(VENV)/bin/python -m bench $(ONLY)

schemas: $(VENV)/.installed
	$(VENV)/bin/pip install --quiet --no-deps --upgrade kubernetes-validate
	$(VENV)/bin/python scripts/bundle_schemas.py
	$(VENV)/bin/pip uninstall --quiet --yes kubernetes-validate

constraints: $(VENV)/.installed
	$(VENV)/bin/pip install --quiet --upgrade --upgrade-strategy eager --editable '.[dev]'
	$(VENV)/bin/pip freeze --exclude-editable > constraints.txt

# Set-up writes to stderr alone, so that `make render` can be piped.
$(VENV)/.installed: pyproject.toml constraints.txt
	@echo "setting up $(VENV)" >&2
	@$(PYTHON) -m venv $(VENV) >&2
	@$(VENV)/bin/pip install --quiet --constraint constraints.txt --editable '.[dev]' >&2
	@$(VENV)/bin/python -m compileall -q templater >&2
	@touch $@

$(PEERS)/.installed: Makefile
	@[ ! -d $(PEERS)/conda-meta ] || rm -rf $(PEERS)
	micromamba create --yes --quiet --prefix $(abspath $(PEERS)) --override-channels --channel conda-forge $(PEER_PACKAGES)
	micromamba create --yes --quiet --prefix $(HELM3) --override-channels --channel conda-forge kubernetes-helm=3.19
	touch $@

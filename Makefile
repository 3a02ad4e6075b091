PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint install

demo: install
	$(BIN)/qa demo
	@printf '%s\n' \
		'Why did we adopt usage-based pricing for Atlas?' \
		'Who knows about Kafka?' \
		'Who leads the team that owns Beacon?' \
		| $(BIN)/qa ask --tenant demo --limit 3 --batch -
	@printf '\n%s\n' 'To ask your own: . $(BIN)/activate, then qa ask. To stop the database: qa stop.'

test: install
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile -ra

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,semantic]'
	@touch $@

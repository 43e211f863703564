PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

# pytest exits 1 for a blocked model, which is what the demonstration is expected to show.
demo: .venv/installed
	$(BIN)/pytest robustness_tests --model bert --dataset starter --tb=no; case $$? in 0|1|7) ;; *) exit 1;; esac
	@$(BIN)/python -c "import json; assert json.load(open('reports/verdict.json'))['models'][0]['worst_case'], 'the gate did not run'"
	$(BIN)/limegate report
	@echo
	@echo "Open the report:  $(BIN)/limegate report --open"
	@echo "Run the gate:     $(BIN)/pytest robustness_tests --model bert --dataset davidson"

test: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses 2 --dist loadfile

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

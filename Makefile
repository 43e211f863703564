PYTHON ?= python3
BIN := .venv/bin
PYTEST := -m pytest --numprocesses 2 --dist loadfile

.PHONY: demo test

# pytest exits 1 for a blocked model, which is what the demonstration is expected to show.
demo: .venv/installed
	$(BIN)/pytest robustness_tests --model bert --dataset starter --tb=no; case $$? in 0|1|7) ;; *) exit 1;; esac
	@$(BIN)/python -c "import json; assert json.load(open('reports/verdict.json'))['models'][0]['worst_case'], 'the gate did not run'"
	$(BIN)/limegate report
	@echo
	@echo "Open the report:  $(BIN)/limegate report --open"
	@echo "Run the gate:     $(BIN)/pytest robustness_tests --model bert --dataset davidson"

# The extra `paper` holds transformers to 4, so it has an environment of its own. Checkpoints are tested in both.
test: export OMP_WAIT_POLICY = PASSIVE
test: .venv/installed .venv-paper/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python $(PYTEST) --ignore tests/paper
	.venv-paper/bin/python $(PYTEST) tests/paper tests/test_checkpoints.py tests/test_transformer.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

.venv-paper/installed: pyproject.toml constraints-paper.txt
	$(PYTHON) -m venv .venv-paper
	.venv-paper/bin/pip install --quiet --constraint constraints-paper.txt --editable '.[paper,test]'
	touch $@

PYTHON ?= python3
BIN := .venv/bin
DEMO := runs/demo
PIP := $(BIN)/python -m pip install --quiet -c constraints.txt
export UV_COMPILE_BYTECODE ?= true

.PHONY: install demo test test-quick lint weights gpu-check

install: $(BIN)/.installed

# torch comes from pip, whose settings say which build suits this machine. uv installs the rest
# far sooner than pip would; if it cannot, the last pip installs whatever is still missing.
$(BIN)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --no-deps torch uv
	-echo torch | $(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt \
		--excludes /dev/stdin -r pyproject.toml --extra dev
	$(PIP) -e '.[dev]'
	touch $@

demo: $(BIN)/.installed
	$(BIN)/precofact run --recipe small --train examples/train.jsonl \
		--validation examples/validation.jsonl --test examples/claims.jsonl -o $(DEMO)
	$(BIN)/python examples/show_verdicts.py $(DEMO)/bundle
	$(BIN)/precofact check examples/draft.md --source examples/sources

test: $(BIN)/.installed
	$(BIN)/pytest

test-quick: $(BIN)/.installed
	$(BIN)/pytest -m "not slow"

lint: $(BIN)/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

gpu-check: $(BIN)/.installed
	$(BIN)/python benchmarks/gpu_check.py

weights: $(BIN)/.installed
	$(BIN)/python -m weights default
	$(BIN)/python -m weights accurate
	$(BIN)/python -m weights fast
	$(BIN)/python -m weights marker
	$(BIN)/python -m weights small-marker

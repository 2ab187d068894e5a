PYTHON ?= python3

.PHONY: example test lint picture

example test lint picture:
	$(PYTHON) tasks.py $@

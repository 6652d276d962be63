RUN := scripts/in-env
PLUGIN := __init__.py plugin.py too_old.py algorithms core

.PHONY: manual demo test test-core test-windows lint zip peers quality bench

demo:
	$(RUN) scripts/demo demo

test:
	$(RUN) pytest

test-core:
	scripts/test-core

test-windows:
	scripts/test-windows

lint:
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) flake8 --select=QGS1,QGS3,QGS4 $(PLUGIN)
	$(RUN) bandit --quiet --recursive $(PLUGIN)
	$(RUN) lint-imports --no-cache --no-logo
	$(RUN) scripts/check-types

manual:
	$(RUN) python -m spacetime_clustering.tests.support.manual

zip:
	$(RUN) python scripts/package.py dist/spacetime_clustering.zip

peers:
	$(RUN) pip install --quiet --requirement tests/benchmarks/peers.txt

quality: peers
	$(RUN) python -m spacetime_clustering.tests.benchmarks.quality $(ONLY)

bench: peers
	$(RUN) python -m spacetime_clustering.tests.benchmarks.speed $(ONLY)

# CMake does the building. `make` and `make install` name the system packages that are missing; the
# developers' targets install them, through scripts/setup.sh.

PREFIX ?= /usr/local
FUZZ_SECONDS ?= 10
PYTHON = PYTHONDONTWRITEBYTECODE= PYTHONPATH=$(CURDIR)/build/python .venv/bin/python

# $(call cmake,FOLDER,OPTIONS)
cmake = cmake -S . -B $1 -G Ninja --log-level=WARNING -DBALE_WERROR=$(if $(CI),ON,OFF) \
	-DPython_EXECUTABLE=$(CURDIR)/.venv/bin/python $2 >/dev/null && cmake --build $1
ctest = ctest --test-dir $1 --output-on-failure -j2
sanitized = -DBALE_TESTS=ON -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELEASE='-O1 -g1' \
	-DBALE_SANITIZE=$1
address = $(call sanitized,'address$(COMMA)undefined') -DBALE_FUZZ=ON \
	-DBALE_AVX512=$(shell grep -q avx512f /proc/cpuinfo && echo ON || echo OFF)

.NOTPARALLEL:
.PHONY: all demo test test-c test-python test-sanitizers test-fuzz test-install
.PHONY: test-aarch64 wheel conda release abi calls site pictures bench bench-sweep lint format install clean
.PHONY: test-musl check-macos

all:
	@scripts/venv.sh build
	@$(call cmake,build,-DBALE_PYTHON=ON)

demo: setup-build all
	@mkdir -p build/demo
	build/bin/wind_speed examples/data/u.npy examples/data/v.npy build/demo

test: test-c test-python test-sanitizers test-fuzz test-install

test-c: setup-test
	@$(call cmake,build,-DBALE_PYTHON=ON -DBALE_TESTS=ON)
	$(call ctest,build)

test-python: setup-test all
	@$(call cmake,build,-DBALE_PYTHON=ON -DBALE_TESTS=ON)
	$(PYTHON) -m pytest -n2

test-sanitizers: setup-test
	@$(call cmake,build/address,$(address))
	$(call ctest,build/address)
	@$(call cmake,build/thread,$(call sanitized,thread) -DBALE_AVX512=OFF)
	$(call ctest,build/thread) -E 'crash|kernels|pack'

test-fuzz: setup-test all
	@$(call cmake,build/address,$(address))
	$(PYTHON) tests/fuzz/run.py build/address $(FUZZ_SECONDS)

test-install: setup-test all
	tests/install.sh

test-aarch64: setup-aarch64 all
	tests/aarch64.sh

test-musl: setup-musl
	tests/musl.sh

check-macos: setup-macos
	tests/macos.sh

wheel:
	packaging/wheel/build.sh

conda:
	packaging/conda/build.sh

release:
	@top=$$(awk '/^## / { print $$2; exit }' CHANGELOG.md) version=$$(scripts/version.sh); \
	[ "$$top" = "$$version" ] || { echo "CHANGELOG.md starts with $$top, but bale is $$version" >&2; exit 1; }
	$(MAKE) abi
	git diff --exit-code --stat tests/fixtures/abi.txt
	$(MAKE) wheel test-aarch64

abi: setup-test all
	$(PYTHON) scripts/abi.py build/lib/libbale.so --record

calls: setup-test all
	$(PYTHON) -m scripts.typed_calls build/lib/libbale.so

site: setup-site all
	$(PYTHON) -m scripts.manual
	$(PYTHON) -m zensical build --strict --clean -f build/manual.yml
	@echo "The manual is build/site/index.html"

pictures: setup-test all
	build/bin/bale eval 'equator = u.box(lon=(120, -80), lat=(-5, 5)).mean("FNOCY"); months = equator.groupby("TIME.month"); months - months.mean()' \
		u=/usr/share/ferret-vis/data/monthly_navy_winds.cdf::UWND -o build/anomaly.nc --force
	build/bin/bale plot build/anomaly.nc --range -4,4 --size 640,264 -o docs/images/anomaly.png --force
	build/bin/bale plot 'mean(hypot(u, v), axis=0)[::-1]' u=examples/data/u.npy v=examples/data/v.npy \
		--size 640,300 -o docs/images/wind_speed.png --force
	$(PYTHON) scripts/chart.py

bench: setup-bench all
	$(PYTHON) bench/ratios.py
	$(PYTHON) bench/jobs.py
	$(PYTHON) bench/access.py
	$(PYTHON) bench/scaling.py
	$(PYTHON) bench/order.py
	$(PYTHON) bench/spectra.py
	$(PYTHON) bench/images.py
	$(PYTHON) bench/large.py
	$(PYTHON) bench/engines.py
	$(PYTHON) bench/element_types.py
	$(PYTHON) bench/sparse_matrix.py
	$(PYTHON) bench/files.py
	$(PYTHON) bench/storage.py
	$(PYTHON) bench/zarr_stores.py
	$(PYTHON) bench/object_stores.py
	$(PYTHON) bench/netcdf_reading.py
	$(PYTHON) bench/netcdf_writing.py
	$(PYTHON) bench/climatology.py
	$(PYTHON) bench/archive.py
	$(PYTHON) bench/clusters.py
	$(PYTHON) bench/products.py
	$(PYTHON) bench/scripts.py
	$(PYTHON) bench/sweep.py

bench-sweep: setup-bench all
	$(PYTHON) bench/sweep.py

lint: setup-test
	@$(call cmake,build,-DBALE_PYTHON=ON -DBALE_TESTS=ON)
	git ls-files '*.[ch]' '*.cc' '*.inc' | xargs clang-format --dry-run --Werror
	$(PYTHON) scripts/tidy.py
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy

format: setup-test
	git ls-files '*.[ch]' '*.cc' '*.inc' | xargs clang-format -i
	$(PYTHON) -m ruff format

install: all
	cmake --install build --prefix $(PREFIX)

clean:
	rm -rf build

setup-%:
	@scripts/setup.sh $*

COMMA = ,

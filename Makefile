# `make run` and `make test` install what they need first, and say so before they ask for sudo.

# Each test program runs with a clean environment, and in namespaces of its own where it can.
CARGO = cargo --config "target.'cfg(unix)'.runner=['$(CURDIR)/scripts/isolated']"
CARGO_TEST = $(CARGO) test --workspace --locked

# `cargo fmt` does not find the modules that a macro declares.
IN_MACROS = $(wildcard src-tauri/engine/agents/*/mod.rs src-tauri/engine/terminals/*.rs src-tauri/engine/terminals/*/mod.rs \
	src-tauri/cli/verbs/*.rs)
# Prettier would make the HTML a fifth longer, so that is left out.
FORMATTED = '*.js' 'ui/**/*.{js,css}' 'tests/{pages,suite}/**/*.js' 'src-tauri/**/*.js'

# A static `status` starts sooner, and can be copied into a container.
LINUX_RELEASE = cargo build --release --locked --bin dotbar && \
	cargo rustc --release --locked --bin status -- -C target-feature=+crt-static -C relocation-model=static

ifeq ($(shell uname),Darwin)
# Homebrew is not yet on PATH in the run that installs it.
export PATH := $(PATH):/opt/homebrew/bin:/usr/local/bin
# macOS 27 may refuse what Rust has stripped.
export CARGO_PROFILE_RELEASE_STRIP := none
endif

.PHONY: run test fuzz bench demo pictures format lint lint-macos static deb dmg types

run:
	@scripts/setup app
ifeq ($(shell uname),Darwin)
	target/tools/bin/cargo-tauri build --bundles app -- --locked
	scripts/replace-app target/release/bundle/macos/Dotbar.app
else
	$(LINUX_RELEASE)
	target/release/dotbar
endif

# `make test ONLY=tmux` runs the tests whose names hold that word. A page's test is named by its path.
test: PAGE_TESTS = $(strip $(foreach file,$(wildcard tests/pages/*.test.js),\
	$(if $(findstring $(or $(firstword $(ONLY)),/),$(file)),$(file))))
test:
	@scripts/setup test
ifeq ($(shell uname),Linux)
	scripts/static debug
endif
	$(if $(PAGE_TESTS),node --test $(PAGE_TESTS))
	$(CARGO_TEST) --features "$$(scripts/test-features)" --no-fail-fast $(ONLY)

# The seeded tests with more cases. `make fuzz CASES=50000 SEED=7` repeats a run.
fuzz: export PROPTEST_CASES := $(or $(CASES),10000)
fuzz: export PROPTEST_RNG_SEED := $(or $(SEED),$(shell date +%s))
fuzz:
	@scripts/setup test
	@echo "CASES=$$PROPTEST_CASES SEED=$$PROPTEST_RNG_SEED"
	cargo build --workspace --locked --no-default-features --bins --examples
	$(CARGO_TEST) --no-default-features --no-fail-fast --lib
	$(CARGO_TEST) --no-default-features --test suite -- fuzz:: interleaving::

# `make demo SESSIONS=70` shows a crowded bar.
demo:
	@scripts/setup demo
	cargo build --workspace --locked --bins --examples
	target/debug/examples/demo $(SESSIONS)

# Takes the pictures in docs/ again. It needs Linux.
pictures:
	@scripts/setup pictures
	cargo build --workspace --locked --bins --examples
	scripts/isolated scripts/pictures

# About fifty minutes. `make bench ONLY=commands` runs one part.
# ORIGINAL names the benchmark that comes with terminal_status.py, which runs that program in a sandbox of its own.
bench:
	@scripts/setup bench
	cargo build --release --locked --example empty-window
	$(LINUX_RELEASE)
	cargo build --locked -p dotbar-rig --example stand-in
	$(if $(ORIGINAL),python3 $(ORIGINAL) target/release/status)
	$(if $(filter-out history,$(ONLY)),,scripts/isolated python3 benches/history.py target/release/status)
	$(if $(filter history,$(ONLY)),,$(CARGO) bench --locked --profile dev --bench budgets -- target/release $(ONLY))

format:
	@scripts/setup lint
	cargo fmt --all
	rustfmt --edition 2024 $(IN_MACROS)
	npx --no -- prettier --log-level warn --write $(FORMATTED)

lint:
	@scripts/setup lint
	cargo fmt --all --check
	rustfmt --edition 2024 --check $(IN_MACROS)
	cargo clippy --workspace --all-targets --locked -- -D warnings
	npx --no -- prettier --check $(FORMATTED)
	npx --no eslint .
	npx --no -- tsc
	npx --no -- tsc --project src-tauri/engine/agents/extensions
	npx --no -- tsc --project src-tauri/engine/terminals/macos
	shellcheck scripts/* .ci/run src-tauri/bridge/setup/shim.sh src-tauri/insight/launch/run_as_job.sh
	env PATH="$$PATH:$(CURDIR)/target/tools/actionlint/bin" actionlint
	target/tools/python/bin/ruff check --no-cache --ignore SIM905 benches
	target/tools/python/bin/mypy --strict --cache-dir target/mypy benches

lint-macos:
	scripts/lint-macos

# A static Linux `status` for containers and remote hosts.
static:
	scripts/static release $(ARCH)

# The packages go to target/packages.
deb:
	@scripts/setup deb
	$(LINUX_RELEASE)
	scripts/deb target/release

dmg:
	scripts/dmg

# Writes ui/types.d.ts from the app's commands and events.
types:
	UPDATE_TYPES=1 $(CARGO_TEST) --bin dotbar the_pages_types_are_current

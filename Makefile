.DEFAULT_GOAL := help
.PHONY: help run demo test lint bench fuzz docs manifests image

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: ## Serve on localhost with the example catalog; needs no cluster
	@scripts/run.sh cargo run --locked --

demo: ## Apply the examples to a real API server on loopback, and show what happens
	@scripts/tools.sh install etcd kube-apiserver kubectl
	@cargo test --locked --test suite cluster::demo:: -- --nocapture --quiet

test: ## Run every test, installing the programs that they need into .tools
	@scripts/test.sh

lint: ## Run rustfmt, clippy and shellcheck
	cargo fmt --all --check
	cargo clippy --locked --all-targets -- -D warnings
	@scripts/tools.sh run shellcheck .ci/run scripts/*.sh

bench: ## Measure beside OPA, CEL and conftest; SECTIONS="reviews check" picks some
	@scripts/tools.sh install etcd kube-apiserver opa conftest h2load time taskset prlimit
	cargo bench --locked --bench bench -- $(SECTIONS)

FUZZ_TIME ?= 60
fuzz: ## Fuzz reviews and patterns for FUZZ_TIME seconds each; needs cargo-fuzz
	@for target in review pattern; do \
	  mkdir -p fuzz/corpus/$$target && \
	  cargo fuzz run --sanitizer none $$target fuzz/corpus/$$target fuzz/seeds/$$target -- \
	    -max_total_time=$(FUZZ_TIME) -timeout=10 || exit; \
	done

docs: ## Write docs/rules.md and docs/cli.md from the code
	WRITE_DOCS=1 cargo test --locked --test suite reference_is_current

manifests: ## Render the plain manifests from the chart
	@scripts/render-manifests.sh

IMAGE ?= rolegate:$(shell sed -n 's/^appVersion: //p' manifests/chart/Chart.yaml)
CONTAINER_TOOL ?= docker
image: ## Build the container image; IMAGE=registry.example.com/rolegate:0.1.0 names it
	$(CONTAINER_TOOL) build --tag $(IMAGE) .

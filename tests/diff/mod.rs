//! `rolegate diff`.

mod bindings;
mod brute_force;
mod output;
mod roles;
mod universe;
mod visibility;

use serde_json::Value;

use crate::support::{Finished, Scratch, rolegate_command, run};

/// The folders `old` and `new`, and maybe a `catalog`.
struct Trees {
    scratch: Scratch,
    has_catalog: bool,
}

impl Trees {
    fn new(old: &[Value], new: &[Value]) -> Self {
        let trees = Self { scratch: Scratch::new(), has_catalog: false };
        trees.scratch.write("old/README.md", "");
        trees.scratch.write("new/README.md", "");
        trees.and("old/all.yaml", old).and("new/all.yaml", new)
    }

    fn and(self, file: &str, objects: &[Value]) -> Self {
        if !objects.is_empty() {
            self.scratch
                .write(file, String::from_iter(objects.iter().map(|object| format!("---\n{object}\n"))));
        }
        self
    }

    fn with_catalog(self, objects: &[Value]) -> Self {
        Self { has_catalog: true, ..self.and("catalog/all.yaml", objects) }
    }

    fn run(&self, line: &str) -> Finished {
        let catalog = ["--catalog", "catalog"].into_iter().filter(|_| self.has_catalog);
        run(rolegate_command().current_dir(self.scratch.path()).args(line.split_whitespace().chain(catalog)))
    }

    /// The JSON output, after checking that the exit status agrees with it.
    #[track_caller]
    fn diff(&self) -> Value {
        let finished = self.run("diff old new --fail-on-gain --output json");
        assert_ne!(finished.code, Some(2), "{finished:?}");
        let diff = finished.json();
        assert_eq!(diff["mayGain"], finished.code == Some(1), "{finished:?}");
        diff
    }

    #[track_caller]
    fn assert_no_change(&self) {
        let finished = self.run("diff old new --fail-on-gain").success();
        assert_eq!(finished.stdout, "No permission is gained or lost.\n");
    }
}

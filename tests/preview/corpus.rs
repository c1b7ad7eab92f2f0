//! Trims and migrates the built-in roles of the corpus, for the tests that apply the result.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Finished, Scratch, corpus, objects_in, rolegate_command, run};

/// A folder with `trimmed.json`, and with `migrated.json` once [`Self::migrate`] has run.
pub struct CorpusMigration(Scratch);

impl CorpusMigration {
    pub fn of_every_built_in_role() -> Vec<Self> {
        let roles = objects_in(corpus("acp")).into_iter().filter(|object| object["kind"] == "RoleTemplate");
        let all = Vec::from_iter(roles.map(|role| Self::of(role["metadata"]["name"].as_str().unwrap())));
        assert_eq!(all.len(), 5);
        all
    }

    pub fn of(built_in: &str) -> Self {
        let this = Self(Scratch::new());
        this.0.write("trimmed.json", this.run(&format!("role trim {built_in} --name own-{built_in}")).stdout);
        this
    }

    /// Runs `rolegate` on the corpus, and expects JSON and success.
    pub fn run(&self, line: &str) -> Finished {
        let mut command = rolegate_command();
        command.current_dir(self.0.path()).args(line.split(' ')).args(["--output", "json", "--catalog"]);
        run(command.arg(corpus("acp"))).success()
    }

    /// `flags` follow `--limited-rules`.
    pub fn migrate(&self, flags: &str) -> Finished {
        let finished = self.run(&format!("role migrate trimmed.json --limited-rules {flags}"));
        self.0.write("migrated.json", &finished.stdout);
        finished
    }

    pub fn diff(&self) -> Value {
        self.run("diff trimmed.json migrated.json").json()
    }
}

/// Each permission of the sections whose scope passes `keeps`, as its aggregation scope, target and verb.
///
/// The mapping of scopes is written out again here, from docs/acp.md.
pub fn permissions_by_scope(sections: &Value, keeps: impl Fn(&Value) -> bool) -> BTreeSet<[String; 3]> {
    let mut permissions = BTreeSet::new();
    for section in sections.as_array().unwrap().iter().filter(|section| keeps(&section["scope"])) {
        let field = |name: &str| section["scope"][name].as_str();
        let scope = field("scope").unwrap_or(match (field("bindScope"), field("bindNamespacePart")) {
            (Some("cluster"), _) => "cluster",
            (_, Some("common")) => "business-ns",
            (_, Some("project_ns")) => "project-ns",
            (_, Some("system")) => "system-ns",
            (_, Some("kube-public")) => "kube-public",
            _ => "none",
        });
        for row in section["permissions"].as_array().unwrap() {
            let target = row["text"].as_str().map_or_else(|| target_text(row), |text| text.replace('"', ""));
            let verbs = row["verbs"].as_array().unwrap().iter().map(|verb| verb.as_str().unwrap());
            permissions.extend(verbs.map(|verb| [scope.into(), target.clone(), verb.into()]));
        }
    }
    permissions
}

/// A row's target, as the tables print it.
fn target_text(row: &Value) -> String {
    let [group, resource] = ["group", "resource"].map(|field| row[field].as_str().unwrap());
    let (plural, subresource) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
    let named = row["name"].as_str().map(|name| format!(" named {name}")).unwrap_or_default();
    format!("{plural}{}{group}{subresource}{named}", if group.is_empty() { "" } else { "." })
}

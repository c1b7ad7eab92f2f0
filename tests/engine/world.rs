//! An engine to put changes to, and short ways to write them.

use std::sync::LazyLock;

use rolegate::catalog::{Catalog, State};
use rolegate::engine::{Change, Config, Engine, Mutation, Origin, Request, Verdict};
use rolegate::model::{AnyObject, Document, JudgedKind, Kind, User};
use serde_json::Value;
use strum::VariantArray;

use crate::support::objects;
use crate::support::{objects_in, project_path, yaml};

static EXAMPLES: LazyLock<Vec<Value>> = LazyLock::new(|| objects_in(project_path("examples/catalog")));

/// The default config, the example catalog, and no requester, on the first day of 2027.
pub struct World {
    config: Config,
    pub catalog: Catalog,
    user: Option<User>,
}

impl World {
    pub fn new() -> Self {
        Self::without_catalog().with_catalog(Catalog::of_files())
    }

    pub fn without_catalog() -> Self {
        Self { config: Config::default(), catalog: Catalog::default(), user: None }
    }

    /// The catalog is a cache in step with a cluster, so denials that rest on it need confirming.
    pub fn cached() -> Self {
        let mut catalog = Catalog::of_cluster();
        Kind::VARIANTS.iter().for_each(|kind| catalog.set_state(*kind, State::Current));
        Self::without_catalog().with_catalog(catalog)
    }

    fn with_catalog(self, catalog: Catalog) -> Self {
        Self { catalog, ..self }.storing(&EXAMPLES)
    }

    pub fn storing(mut self, objects: &[Value]) -> Self {
        for object in objects {
            if let Some(kind) = kind_of(object) {
                self.catalog.insert(AnyObject::parse(kind, &object.to_string()));
            }
        }
        self
    }

    #[track_caller]
    pub fn configured(self, config: &str) -> Self {
        Self { config: Config::parse(config.as_bytes()).unwrap(), ..self }
    }

    pub fn by(self, user: &str, groups: &[&str]) -> Self {
        let groups = groups.iter().map(|group| (*group).into()).collect();
        Self { user: Some(User::impersonated(user.into(), groups)), ..self }
    }

    /// Gives `work` the engine and the request that goes from `old` to `new`.
    pub fn put<T>(
        &self,
        old: Option<&Value>,
        new: Option<&Value>,
        work: impl FnOnce(Engine, &Request) -> T,
    ) -> T {
        let kind = JudgedKind::of(kind_of(new.or(old).unwrap()).unwrap()).unwrap();
        let texts = [old, new].map(|object| object.map(Value::to_string));
        let documents = texts.each_ref().map(|text| text.as_deref().map(Document::parse));
        let change = match &documents {
            [Some(old), Some(new)] => Change::Update { old, new },
            [Some(old), None] => Change::Delete(old),
            [None, new] => Change::Create(new.as_ref().unwrap()),
        };
        let now = "2027-01-01T00:00:00Z".parse().unwrap();
        let engine = Engine { config: &self.config, catalog: &self.catalog, now };
        work(engine, &Request { kind, change, user: self.user.as_ref(), origin: Origin::Cluster })
    }

    /// `new` after mutation.
    pub fn mutate(&self, old: Option<&Value>, new: &Value) -> (Value, Mutation) {
        let mutation = self.put(old, Some(new), |engine, request| engine.mutate(request));
        let mut patched = new.clone();
        json_patch::patch(&mut patched, &mutation.patch).unwrap();
        (patched, mutation)
    }

    /// Validation alone, as are the next two.
    pub fn create(&self, object: &Value) -> Verdict {
        self.put(None, Some(object), |engine, request| engine.validate(request))
    }

    pub fn update(&self, old: &Value, new: &Value) -> Verdict {
        self.put(Some(old), Some(new), |engine, request| engine.validate(request))
    }

    pub fn delete(&self, object: &Value) -> Verdict {
        self.put(Some(object), None, |engine, request| engine.validate(request))
    }

    /// Asserts the [`outcome`] of creating what `object` makes of each text.
    #[track_caller]
    pub fn expect(&self, object: impl Fn(&str) -> Value, cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            assert_outcome(&self.create(&object(text)), expected, text);
        }
    }

    /// Asserts the [`outcome`] of each update from one text to another.
    #[track_caller]
    pub fn expect_updates(&self, object: impl Fn(&str) -> Value, cases: &[(&str, &str, &str)]) {
        for (old, new, expected) in cases {
            assert_outcome(&self.update(&object(old), &object(new)), expected, &format!("{old} to {new}"));
        }
    }
}

fn kind_of(object: &Value) -> Option<Kind> {
    object["kind"].as_str()?.parse().ok()
}

/// Such as `deny invalid-verb, warn unknown-reference`, in the order of the registry.
pub fn outcome(verdict: &Verdict) -> String {
    let mut parts = Vec::from_iter(verdict.findings.iter().map(|it| format!("{} {}", it.action, it.rule)));
    parts.dedup();
    parts.join(", ")
}

#[track_caller]
pub fn assert_outcome(verdict: &Verdict, expected: &str, case: &str) {
    assert_eq!(outcome(verdict), expected, "{case}\n{verdict:#?}");
}

/// Every finding as its line.
pub fn lines(verdict: &Verdict) -> String {
    Vec::from_iter(verdict.findings.iter().map(ToString::to_string)).join("\n")
}

/// A custom role with these fields in its `spec`.
pub fn role(spec: &str) -> Value {
    objects::role("team", yaml(&format!("{{{spec}}}")))
}

/// A role of references written as `name verb verb; name verb`.
pub fn referring(references: &str) -> Value {
    let reference = |text: &str| {
        let words = Vec::from_iter(text.split_whitespace());
        serde_json::json!({"functionResourceRef": words[0], "verbs": words[1..]})
    };
    objects::role(
        "team",
        serde_json::json!({"rules": Value::from_iter(references.split(';').map(reference))}),
    )
}

pub fn custom_rule(rule: &str) -> Value {
    role(&format!("customRules: [{{{rule}}}]"))
}

pub fn selecting(selectors: &str) -> Value {
    role(&format!("aggregationRules: [{{scope: business-ns, clusterRoleSelectors: [{selectors}]}}]"))
}

/// A FunctionResource of one rule, with these fields laid over a sound one.
pub fn function(fields: &str) -> Value {
    let mut object = objects::function_resource("team-jobs", "batch", &["jobs"]);
    json_patch::merge(&mut object["spec"]["rules"][0], &yaml(&format!("{{{fields}}}")));
    object
}

/// A policy with these fields laid over the `spec` of a sound Allow for the group `team`.
pub fn policy(fields: &str) -> Value {
    let mut object = objects::policy("team", Value::Null);
    json_patch::merge(&mut object["spec"], &yaml(&format!("{{{fields}}}")));
    object
}

/// The fields of a policy that has this one cluster rule.
pub fn cluster_rule(rule: &str) -> String {
    format!("scope: {{clusters: {{rules: [{{{rule}}}]}}}}")
}

pub fn denying(mut policy: Value) -> Value {
    policy["spec"]["access"]["effect"] = "Deny".into();
    policy
}

/// A policy whose one rule lists these types.
pub fn listing(types: &str) -> Value {
    objects::policy("team", yaml(&format!("[{types}]")))
}

//! What is wrong with one object: a folder a kind, a file a concern.
//!
//! Rules only report. What a finding leads to (a denial, a warning, nothing) is the engine's to decide.

mod check;
mod example;
mod extent;
mod function;
mod policy;
mod question;
mod registry;
mod requester;
mod role;
mod schema;
mod settings;

use foldhash::HashSet;

pub use check::{Check, Doubt, Fault, Severity};
pub use example::{Example, Version};
pub use extent::{Entries, Extent};
pub use policy::{MAX_PATTERN_BYTES, report_rewrite};
pub use question::{LiveQuery, Lookup, Scope};
pub use registry::{Action, Needs, Rule};
pub use requester::{Requester, RightsAnswers};
pub use role::intended_verb;
pub use settings::{AcpVersion, Settings};

use crate::model::{Content, Metadata, Object};

/// The content of a kind that has rules.
pub trait Judged: Content {
    /// Reports what is wrong with `object` whoever writes it.
    fn check(object: &Object<Self>, check: &mut Check<'_>);

    /// Reports what is wrong with deleting `object` whoever does it.
    fn check_deletion(_object: &Object<Self>, _check: &mut Check<'_>) {}

    /// Reports what an unprivileged requester may not do in going from `old` to `new`.
    fn check_rights(
        _old: Option<&Object<Self>>,
        _new: Option<&Object<Self>>,
        _requester: &Requester<'_>,
        _check: &mut Check<'_>,
    ) {
    }

    /// Whether two versions of an object agree in the labels that rules read, an absent one being its default.
    fn labels_agree(_old: &Metadata, _new: &Metadata, _settings: &Settings) -> bool {
        true
    }

    /// Whether an update widens every fault at once, so that none is inherited.
    fn widens(_old: &Object<Self>, _new: &Object<Self>, _settings: &Settings) -> bool {
        false
    }
}

/// Reports everything that is wrong with `object` whoever writes it.
pub fn check_object<S: Judged>(object: &Object<S>, check: &mut Check<'_>) {
    if schema::check(S::KIND, &object.schema_errors, check).is_continue() {
        S::check(object, check);
        set_apart_dead_grants(&mut check.faults);
    }
}

/// An entry that is malformed grants nothing yet, so the update that repairs it introduces its grant.
fn set_apart_dead_grants(findings: &mut [Fault]) {
    let defects =
        findings.iter().filter(|it| matches!(it.rule, Rule::MalformedObject | Rule::InvalidSelector));
    let dead: HashSet<String> = defects.flat_map(|it| ancestors(&it.path)).map(String::from).collect();
    for grant in findings.iter_mut().filter(|it| it.rule == Rule::WildcardGrant && dead.contains(&it.path)) {
        grant.identity.get_or_insert_default().insert_str(0, "dead ");
    }
}

/// A finding's `path` and every path above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(['.', '[']).filter_map(|(end, _)| path.get(..end)).chain([path])
}

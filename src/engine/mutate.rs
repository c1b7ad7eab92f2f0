use json_patch::Patch;

use super::decide::Decision;
use super::inherit::Inheritance;
use super::{Change, Engine, Request, Verdict};
use crate::budget::Budget;
use crate::defaults::{self, label_patch};
use crate::model::{Content, Document, FunctionSpec, Kind, Policy, RoleSpec};
use crate::rules;
use crate::text::Text;

/// What to change in an object before it is validated.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mutation {
    /// The changes. Empty if there are none.
    pub patch: Patch,
    /// The labels that the patch adds. If it has no other operation, setting them gives the mutated object.
    pub labels: Vec<(Text, Text)>,
    /// A warning for each rewritten spelling, which validation will no longer see. It never denies.
    pub verdict: Verdict,
}

impl Engine<'_> {
    /// The default labels and spellings for `request`. A malformed object is left for validation to explain.
    pub fn mutate(&self, request: &Request<'_>) -> Mutation {
        let (old, new) = match request.change {
            Change::Create(new) => (None, new),
            Change::Update { old, new } => (Some(old), new),
            Change::Delete(_) => return Mutation::default(),
        };
        let defaults = &self.config.settings.default_labels;
        let labels = defaults.missing(request.kind.kind(), &new.metadata, old.map(|old| &old.metadata));
        // Most objects have their labels, and then only a policy's spec needs reading.
        let mutation = match request.kind.kind() {
            Kind::RoleTemplate => {
                (!labels.is_empty() && is_well_formed::<RoleSpec>(new)).then(Mutation::default)
            }
            Kind::FunctionResource => {
                (!labels.is_empty() && is_well_formed::<FunctionSpec>(new)).then(Mutation::default)
            }
            Kind::MonitorAccessPolicy => {
                Some(new.decode()).filter(Policy::is_well_formed).map(|new| self.respell(request, old, &new))
            }
            _ => None,
        };
        let Some(mut mutation) = mutation else { return Mutation::default() };
        mutation.patch.0.extend(label_patch(&new.metadata, &labels));
        Mutation {
            labels: labels.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            ..mutation
        }
    }

    fn respell(&self, request: &Request<'_>, old: Option<&Document<'_>>, new: &Policy) -> Mutation {
        let rewrites = Vec::from_iter(defaults::rewrites(&new.spec));
        let is_as_stored =
            |old: Policy| old.reads_like(new) && defaults::rewrites(&old.spec).eq(rewrites.iter().cloned());
        if rewrites.is_empty() || old.map(Document::decode).is_some_and(is_as_stored) {
            return Mutation::default();
        }
        let budget = Budget::of(Budget::REVIEW);
        let mut check = self.check(&budget);
        rewrites.iter().for_each(|rewrite| rules::report_rewrite(rewrite, &mut check));
        let verdict = Decision::of(self, request).reach(check, Inheritance::default);
        if !verdict.is_allowed() {
            // Old spellings are configured to deny, which validation can do only if it sees them.
            return Mutation::default();
        }
        Mutation {
            patch: Patch(rewrites.iter().map(defaults::Rewrite::patch).collect()),
            labels: Vec::new(),
            verdict,
        }
    }
}

fn is_well_formed<S: Content>(document: &Document<'_>) -> bool {
    document.decode::<S>().is_well_formed()
}

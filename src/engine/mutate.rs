//! What to change in an object before it is validated.

use json_patch::Patch;

use super::actions::Occasion;
use super::decide::VerdictBuilder;
use super::{Change, Engine, Request, Verdict};
use crate::budget::Budget;
use crate::defaults::{Rewrite, label_patch};
use crate::model::{Document, Object};
use crate::rules::{self, Judged, for_kind};
use crate::text::Text;

/// What to change in an object before it is validated.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mutation {
    /// The changes. It is empty if there are none.
    pub patch: Patch,
    /// The labels that the patch adds. If it has no other operation, setting them gives the mutated object.
    pub labels: Vec<(Text, Text)>,
    /// A warning for each rewritten spelling, because validation will no longer see it. It never denies.
    pub verdict: Verdict,
}

impl Engine<'_> {
    /// The default labels and spellings for `request`. A malformed object is left for validation to explain.
    pub fn mutate(&self, request: &Request<'_>) -> Mutation {
        match request.change {
            Change::Create(new) => for_kind!(request.kind, S => self.mutate_as::<S>(request, None, new)),
            Change::Update { old, new } => {
                for_kind!(request.kind, S => self.mutate_as::<S>(request, Some(old), new))
            }
            Change::Delete(_) => Mutation::default(),
        }
    }

    fn mutate_as<S: Judged>(
        &self,
        request: &Request<'_>,
        old: Option<&Document<'_>>,
        new: &Document<'_>,
    ) -> Mutation {
        let stored = old.map(|old| &old.metadata);
        let labels = self.config.settings.default_labels.missing(S::KIND, &new.metadata, stored);
        // Most objects have their labels already, and then the content is read only if it can hold old spellings.
        if labels.is_empty() && S::REWRITES.is_none() {
            return Mutation::default();
        }
        let object = new.decode::<S>();
        if !object.is_well_formed() {
            return Mutation::default();
        }
        let mut mutation = self.respell(request, old, &object).unwrap_or_default();
        mutation.patch.0.extend(label_patch(&new.metadata, &labels));
        Mutation {
            labels: labels.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            ..mutation
        }
    }

    fn respell<S: Judged>(
        &self,
        request: &Request<'_>,
        old: Option<&Document<'_>>,
        new: &Object<S>,
    ) -> Option<Mutation> {
        let rewrites_of = S::REWRITES?;
        let rewrites = rewrites_of(&new.spec);
        let is_as_stored = |old: Object<S>| old.reads_like(new) && rewrites_of(&old.spec) == rewrites;
        if rewrites.is_empty() || old.map(Document::decode).is_some_and(is_as_stored) {
            return None;
        }
        let budget = Budget::of(Budget::REVIEW);
        let mut check = self.check(&budget);
        rewrites.iter().for_each(|rewrite| rules::report_rewrite(rewrite, &mut check));
        let mut verdict = VerdictBuilder::new(*self, Occasion::Review(request), request.kind, &new.metadata);
        verdict.add_check(check, |_| None);
        // If old spellings are configured to deny, validation must see them, so nothing is rewritten.
        let verdict = Some(verdict.finish()).filter(Verdict::is_allowed)?;
        Some(Mutation {
            patch: Patch(rewrites.iter().map(Rewrite::patch).collect()),
            labels: Vec::new(),
            verdict,
        })
    }
}

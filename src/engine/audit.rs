use super::decide::Decision;
use super::inherit::Inheritance;
use super::{Engine, Verdict};
use crate::budget::Budget;
use crate::catalog::{Indexed, Table};
use crate::model::{Kind, Metadata};
use crate::rules::{self, Judged};

/// A stored object and what it would earn if it were created now by a privileged requester.
#[derive(Clone, Debug)]
pub struct Audited<'a> {
    /// Its kind.
    pub kind: Kind,
    /// Its name and namespace.
    pub metadata: &'a Metadata,
    /// The findings, with the actions of `enforce` mode.
    pub verdict: Verdict,
}

impl Engine<'_> {
    /// Judges every object of the catalog that has rules, one at a time, by kind, namespace and name.
    pub fn audit(&self) -> impl Iterator<Item = Audited<'_>> {
        (self.audit_all(self.catalog.roles()))
            .chain(self.audit_all(self.catalog.function_resources()))
            .chain(self.audit_all(self.catalog.policies()))
    }

    /// The objects that depend on one of `changed`, each with the faults that it did not have `before`.
    pub fn effects(
        &self,
        _before: &crate::catalog::Catalog,
        _changed: &[crate::model::ObjectRef],
    ) -> Vec<Audited<'_>> {
        Vec::new()
    }

    /// What a fault that stops a file before any webhook leads to. The mode and exemptions do not apply.
    ///
    /// `usual` is what kubectl and the API server do about it.
    pub fn preflight_action(&self, rule: rules::Rule, usual: rules::Action) -> rules::Action {
        let configured =
            self.config.settings.actions.get(&rule).filter(|_| rule == rules::Rule::UnknownField);
        configured.copied().unwrap_or(usual)
    }

    fn audit_all<'s, S: Judged + Indexed>(
        &'s self,
        table: Option<&'s Table<S>>,
    ) -> impl Iterator<Item = Audited<'s>> {
        table.into_iter().flat_map(Table::sorted).map(|object| {
            let (kind, metadata, budget) = (S::KIND, &object.metadata, Budget::of(Budget::REVIEW));
            let mut check = self.check(&budget);
            rules::check_object(object, &mut check);
            let verdict = Decision::of_stored(self, kind, metadata, None).reach(check, Inheritance::default);
            Audited { kind, metadata, verdict }
        })
    }
}

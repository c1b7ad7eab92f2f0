//! Today's rules, run on what is stored.

use strum::VariantArray;

use super::actions::Occasion;
use super::decide::VerdictBuilder;
use super::{Engine, Verdict};
use crate::budget::Budget;
use crate::catalog::Table;
use crate::model::{JudgedKind, Kind, Metadata};
use crate::rules::{self, Judged, for_kind};

/// An object of the catalog, with its findings.
#[derive(Clone, Debug)]
pub struct Audited<'a> {
    /// Its kind.
    pub kind: Kind,
    /// Its name and namespace.
    pub metadata: &'a Metadata,
    /// The findings.
    pub verdict: Verdict,
}

impl<'a> Engine<'a> {
    /// Judges the objects of the catalog as they are stored, by kind, namespace and name, in `enforce` mode.
    ///
    /// ClusterRoles are left out. They have no rules of their own, and what they cause is found in the roles.
    pub fn audit(&self) -> impl Iterator<Item = Audited<'a>> + use<'a> {
        let (engine, kinds) =
            (*self, JudgedKind::VARIANTS.iter().filter(|kind| **kind != JudgedKind::ClusterRole));
        kinds.flat_map(move |kind| engine.audit_kind(*kind))
    }

    /// Like [`Self::audit`], for one kind.
    pub fn audit_kind(self, kind: JudgedKind) -> Box<dyn Iterator<Item = Audited<'a>> + 'a> {
        for_kind!(kind, S => Box::new(self.audit_all::<S>(kind)))
    }

    fn audit_all<S: Judged + 'a>(self, kind: JudgedKind) -> impl Iterator<Item = Audited<'a>> {
        self.catalog.objects::<S>().into_iter().flat_map(Table::sorted).map(move |object| {
            let (metadata, budget) = (&object.metadata, Budget::of(Budget::REVIEW));
            let mut check = self.check(&budget);
            rules::check_object(object, &mut check);
            S::check_stored(object, &mut check);
            let mut verdict = VerdictBuilder::new(self, Occasion::Audit, kind, metadata);
            verdict.add_check(check, |_| None);
            Audited { kind: S::KIND, metadata, verdict: verdict.finish() }
        })
    }
}

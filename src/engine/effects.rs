//! What a write does to the objects that depend on the written one.
//!
//! There are no rules for pairs of kinds. The catalog says who depends on the object, and each dependent's own
//! rules run before and after the write. What is new after it was introduced by the write.

use std::collections::{BTreeMap, BTreeSet};

use super::actions::Occasion;
use super::decide::VerdictBuilder;
use super::inherit::Inheritance;
use super::{Audited, Engine, Leniency, Origin, Request};
use crate::budget::Budget;
use crate::catalog::{Catalog, Table};
use crate::model::{JudgedKind, Kind, Metadata, Object, ObjectRef, Path, User};
use crate::rules::{
    self, Check, Comparison, Doubt, Fault, Judged, LiveQuery, Lookup, NAMED_ROLES, Requester, RightsAnswers,
    Rule, Write, for_kind,
};
use crate::text::Text;

/// What all the dependents of one object may take together. Each one may take as much as a review.
const EFFECTS_STEPS: u64 = 10 * Budget::REVIEW;

/// The cost of each dependent, apart from what its rules spend.
const DEPENDENT_COST: usize = 200;

/// What a write does to other objects.
#[derive(Default)]
pub(super) struct Effects<'a> {
    /// Faults of the written object: it widens roles, or its effects cost too much to check.
    faults: Vec<Fault>,
    doubts: Vec<Doubt>,
    /// Each dependent in which it introduces something.
    dependents: Vec<(JudgedKind, &'a Metadata, Vec<Fault>)>,
    is_platform_upgrade: bool,
}

impl Effects<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.faults.is_empty() && self.doubts.is_empty() && self.dependents.is_empty()
    }

    pub(super) fn add_to(self, verdict: &mut VerdictBuilder<'_>) {
        let leniency = self.is_platform_upgrade.then_some(Leniency::PlatformUpgrade);
        verdict.add_faults(self.faults, |fault| leniency.filter(|_| fault.rule != Rule::WidensRoles));
        if !self.is_platform_upgrade {
            verdict.add_doubts(self.doubts);
        }
        for (kind, dependent, faults) in self.dependents {
            verdict.add_dependent(kind, dependent, faults, leniency);
        }
    }
}

/// The catalog on both sides of one write.
#[derive(Clone, Copy)]
struct Catalogs<'a> {
    before: &'a Catalog,
    after: &'a Catalog,
    /// See [`Check::untrusted`].
    untrusted: &'a [Text],
}

impl<'a> Engine<'a> {
    /// The effects of `write`. `is_privileged` is asked only if there are any.
    pub(super) fn effects_of<S: Judged>(
        &self,
        request: &Request<'_>,
        write: &Write<'_, S>,
        is_privileged: impl FnOnce() -> bool,
        budget: &Budget,
    ) -> Effects<'a> {
        let (Some(kind), Some(new)) = (S::DEPENDENT_KIND, write.new) else { return Effects::default() };
        budget.aside(EFFECTS_STEPS, |budget| {
            let mut check = self.check(budget);
            let ids = sorted(S::dependents(write, &mut check));
            // Paying in advance sends a write with many dependents to the threads for heavy reviews at once.
            let _ = budget.spend(DEPENDENT_COST * ids.len());
            if ids.is_empty() && check.is_clean() {
                return Effects::default();
            }
            let (is_privileged, is_shipped) = (is_privileged(), S::ships_with_platform(&new.metadata));
            let id = ObjectRef::to(S::KIND, &new.metadata).id;
            let [before, after] = [write.old(), Some(new)].map(|version| self.catalog.with(&id, version));
            let sides = Catalogs { before: &before, after: &after, untrusted: if is_privileged { &[] } else { std::slice::from_ref(&new.metadata.name) } };
            let content = Path::OBJECT.field(S::REGISTRATION.content.first().unwrap_or(&"spec"));

            let mut dependents = Vec::new();
            for_kind!(kind, D => {
                let table = self.catalog.objects::<D>();
                let stored = Vec::from_iter(ids.iter().filter_map(|id| table?.get(id)));
                if write.old().is_some() {
                    self.check_widening(&stored, sides, content, &mut check);
                }
                // For files, `effects` reports these on the dependents, with the whole change in view.
                if let Origin::Cluster = request.origin {
                    for dependent in stored.into_iter().take_while(|_| !budget.is_exhausted()) {
                        let mut faults = self.introduced(dependent, dependent, sides, &mut check);
                        // The catalog's copy of the dependent may be out of date, and so may the requester's rights.
                        let basis = [Some(lookup_of(dependent)), is_shipped.then(Requester::privilege_query)];
                        faults.iter_mut().for_each(|fault| fault.basis.extend(basis.iter().flatten().cloned()));
                        dependents.extend((!faults.is_empty()).then_some((kind, &dependent.metadata, faults)));
                    }
                }
            });
            if budget.is_exhausted() {
                let message = "checking the objects that depend on this one takes too much work; split it, or make \
                               fewer objects depend on it";
                check.report(Rule::LimitExceeded, content, message);
            }
            let is_platform_upgrade = is_privileged && is_shipped;
            Effects { faults: check.faults, doubts: check.doubts, dependents, is_platform_upgrade }
        })
    }

    /// The faults that `new` has after the change and `old` did not have before it. Doubts are added to `outer`.
    fn introduced<D: Judged>(
        &self,
        old: &Object<D>,
        new: &Object<D>,
        sides: Catalogs<'_>,
        outer: &mut Check<'_>,
    ) -> Vec<Fault> {
        let (mut faults, doubts) = outer.budget.portion(Budget::REVIEW, |budget| {
            let run = |object, catalog| {
                let mut check = Check::new(&self.config.settings, catalog, self.now.into(), budget);
                check.untrusted = sides.untrusted;
                D::check_as_dependent(object, &mut check);
                (check.faults, check.doubts)
            };
            let (mut faults, doubts) = run(new, sides.after);
            if !faults.is_empty() {
                let comparison = self.comparison(old, new, [sides.before, sides.after], budget);
                let mut inheritance = Inheritance::new(comparison, run(old, sides.before).0);
                faults.retain(|fault| !inheritance.excuses(fault));
            }
            (faults, doubts)
        });
        doubts.into_iter().for_each(|doubt| outer.add_doubt(doubt));
        // If the comparison was cut short, these may be old faults. The caller reports the limit instead.
        faults.retain(|_| !outer.budget.is_exhausted());
        faults
    }

    fn check_widening<D: Judged>(
        &self,
        dependents: &[&Object<D>],
        sides: Catalogs<'_>,
        path: Path<'_>,
        check: &mut Check<'_>,
    ) {
        check.aside(Rule::WidensRoles, path, |check| {
            let (budget, mut unexamined) = (check.budget, dependents.iter());
            let is_widened = |it: &&&Object<D>| {
                D::is_widened(self.comparison(it, it, [sides.before, sides.after], budget))
            };
            let widened = unexamined.by_ref().filter(is_widened).take(NAMED_ROLES);
            let names = Vec::from_iter(widened.map(|dependent| &dependent.metadata.name));
            rules::report_widened(path, &names, unexamined.len(), check);
        });
    }

    /// Every object that depends on one of `changed`, with the faults that it has now and did not have `before`.
    ///
    /// Those without such a fault are left out, and so are those that did not exist before. `user` makes the change.
    pub fn effects(&self, before: &Catalog, changed: &[ObjectRef], user: Option<&User>) -> Vec<Audited<'a>> {
        let mut affected = BTreeMap::<JudgedKind, BTreeSet<Text>>::new();
        for (kind, ids) in
            changed.iter().filter_map(|object| self.dependents_between(before, self.catalog, object))
        {
            affected.entry(kind).or_default().extend(ids);
        }
        let no_answers = RightsAnswers::default();
        let is_unprivileged = before.knows_rights()
            && user.is_some_and(|it| Requester::unprivileged(it, before, &no_answers).is_some());
        let written = changed.iter().filter(|object| is_unprivileged && object.kind == Kind::ClusterRole);
        let untrusted = sorted(written.map(|object| object.id.clone()).collect());
        let sides = Catalogs { before, after: self.catalog, untrusted: &untrusted };
        let mut audited = Vec::new();
        for (kind, ids) in affected {
            for_kind!(kind, D => audited.extend(ids.iter().filter_map(|id| self.effect_on::<D>(kind, id, sides, user))));
        }
        audited
    }

    fn effect_on<D: Judged + 'a>(
        &self,
        kind: JudgedKind,
        id: &str,
        sides: Catalogs<'_>,
        user: Option<&User>,
    ) -> Option<Audited<'a>> {
        let (old, new) = (sides.before.objects::<D>()?.get(id)?, self.catalog.objects::<D>()?.get(id)?);
        let budget = Budget::of(Budget::REVIEW);
        let mut check = self.check(&budget);
        check.faults = self.introduced(old, new, sides, &mut check);
        let mut verdict = VerdictBuilder::new(*self, Occasion::Effects(user), kind, &new.metadata);
        verdict.add_check(check, |_| None);
        let audited = Audited { kind: D::KIND, metadata: &new.metadata, verdict: verdict.finish() };
        Some(audited).filter(|audited| !audited.verdict.findings.is_empty())
    }

    /// The objects of the catalog that depend on `object`.
    pub fn dependents_of(&self, object: &ObjectRef) -> Vec<ObjectRef> {
        let found = self.dependents_between(self.catalog, &Catalog::default(), object).into_iter();
        found
            .flat_map(|(kind, ids)| ids.into_iter().map(move |id| ObjectRef { kind: kind.kind(), id }))
            .collect()
    }

    fn dependents_between(
        &self,
        before: &Catalog,
        after: &Catalog,
        object: &ObjectRef,
    ) -> Option<(JudgedKind, Vec<Text>)> {
        let (written, budget) = (JudgedKind::of(object.kind)?, Budget::of(EFFECTS_STEPS));
        let kind = written.dependent_kind()?;
        let ids = for_kind!(written, S => {
            let [old, new] = [before, after].map(|catalog| catalog.objects::<S>()?.get(&object.id));
            S::dependents(&Write { new, stored: &|| old, requester: &|| None }, &mut self.check(&budget))
        });
        if !budget.is_exhausted() {
            return Some((kind, sorted(ids)));
        }
        // It is not known which objects depend on it, so any may.
        let all = for_kind!(kind, D => {
            let objects = self.catalog.objects::<D>().into_iter().flat_map(Table::iter);
            objects.map(|it| ObjectRef::to(kind.kind(), &it.metadata).id).collect()
        });
        Some((kind, sorted(all)))
    }

    pub(super) fn comparison<'c, S>(
        &'c self,
        old: &'c Object<S>,
        new: &'c Object<S>,
        [before, after]: [&'c Catalog; 2],
        budget: &'c Budget,
    ) -> Comparison<'c, S> {
        Comparison { old, new, before, after, settings: &self.config.settings, now: self.now.into(), budget }
    }
}

fn sorted(mut ids: Vec<Text>) -> Vec<Text> {
    ids.sort_unstable();
    ids.dedup();
    ids
}

fn lookup_of<D: Judged>(object: &Object<D>) -> LiveQuery {
    if D::KIND.is_namespaced() {
        Lookup::in_namespace(D::KIND, &object.metadata.namespace).into()
    } else {
        Lookup::named(D::KIND, object.name()).into()
    }
}

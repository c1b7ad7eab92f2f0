//! Whether an update may keep a fault of the stored policy. It may only if it gains nothing through the fault.
//!
//! For an Allow, the fault must not reach a new subject, a higher priority, a later or earlier time, or another
//! cluster, and the rule that holds it must show no more than the stored policy did. A Deny shows nothing, so it may
//! keep every fault that it had.

mod loading;
mod place;

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use strum::VariantNames;

use self::loading::may_not_load;
use self::place::FaultPlace;
use super::identity::SUBJECTS;
use super::shows_more;
use super::sources::MetricSources;
use crate::model::{BuiltInType, ClusterRule, Effect, FieldPath, Policy, PolicySpec};
use crate::pattern::{Solver, Undecided, Universe};
use crate::rules::{Comparison, Fault, FaultKey, Rule};
use crate::text::Text;
use crate::visibility::{Regions, Shown, Topic, broken_filter};

/// The steps that it takes to compare two rules.
const COMPARISON_COST: usize = 20;

/// A stored policy, its faults, and the version that replaces it.
pub(super) struct Update<'a> {
    comparison: Comparison<'a, PolicySpec>,
    solver: Solver<'a>,
    /// The positions of the stored rules that have each fault.
    stored: HashMap<Precedent, HashSet<usize>>,
    gains_subjects: bool,
    /// Whether the new policy applies to someone at a time or a priority at which the stored one did not.
    reaches_further: bool,
    /// Whether ClusterPulse is sure not to load the new policy.
    has_broken_filter: bool,
    /// Those of the stored policy, and those of the new one.
    regions: OnceCell<Result<[Regions<'a>; 2], Undecided>>,
    /// Whether anything is gained at a place. Many faults can share one.
    gains: HashMap<FaultPlace, bool>,
}

/// What a fault of the new policy can be traced back to.
#[derive(PartialEq, Eq, Hash)]
enum Precedent {
    Same(FaultKey),
    /// Any fault in an entry for this type. Removing a filter's last faulty value leaves a filter that lists nothing.
    InEntry(Text),
    /// Any fault in a selector. Removing the last faulty name leaves an empty selector, or a Deny without rules.
    InSelector,
}

impl<'a> Update<'a> {
    pub(super) fn new(comparison: Comparison<'a, PolicySpec>, faults: Vec<Fault>) -> Self {
        let (old, new) = (comparison.old, comparison.new);
        let mut stored = HashMap::<_, HashSet<_>>::default();
        for mut fault in faults {
            let place = FaultPlace::of(&fault);
            let Some(rule) = place.rule() else { continue };
            let mut add = |precedent| stored.entry(precedent).or_default().insert(rule);
            add(Precedent::Same(fault.key()));
            if fault.rule == Rule::UnfilterableField {
                // A field that was missing altogether excuses one that is only not listed as filterable.
                fault.about.truncate(1);
                add(Precedent::Same(fault.key()));
            }
            match (place, place.entry(old)) {
                (FaultPlace::Selector(_), _) => add(Precedent::InSelector),
                (_, Some(entry)) => add(Precedent::InEntry(entry.name.clone())),
                _ => false,
            };
        }
        let gains_subjects = old.spec.identity.subjects != new.spec.identity.subjects && {
            let before = HashSet::from_iter(old.spec.principals());
            new.spec.principals().any(|principal| !before.contains(&principal))
        };
        let lives = old.spec.remaining_life(comparison.now).zip(new.spec.remaining_life(comparison.now));
        let reaches_further = gains_subjects
            || !old.spec.is(Effect::Allow)
            || new.spec.identity.priority > old.spec.identity.priority
            || !lives.is_some_and(|(old, new)| old.0 <= new.0 && new.1 <= old.1)
            || may_not_load(old) && !may_not_load(new);
        Self {
            comparison,
            solver: Solver::new(comparison.budget),
            stored,
            gains_subjects,
            reaches_further,
            has_broken_filter: broken_filter(new).is_some(),
            regions: OnceCell::new(),
            gains: HashMap::default(),
        }
    }

    /// `was_stored` says whether the stored policy has a fault with the same key that is not used up yet.
    pub(super) fn tolerates(&mut self, fault: &Fault, was_stored: bool) -> bool {
        let new = &self.comparison.new.spec;
        match fault.rule {
            Rule::LimitExceeded => return fault.path == FieldPath::from(SUBJECTS) && !self.gains_subjects,
            // That rule makes its own comparison of all the policies before and after the write.
            Rule::ForbiddenAccess => return was_stored,
            _ => {}
        }
        let shows_nothing = !new.is(Effect::Allow)
            || new.remaining_life(self.comparison.now).is_none()
            || new.identity.subjects.count() == 0;
        let place = FaultPlace::of(fault);
        match place {
            _ if self.is_left_by_removal(fault, place) => true,
            _ if !shows_nothing && self.reaches_further => false,
            FaultPlace::Policy | FaultPlace::Selector(_) => was_stored,
            _ if shows_nothing => self.precedents(fault, place).next().is_some(),
            _ => self.gains_nothing(fault, place) == Ok(true),
        }
    }

    /// Returns true if `fault` is only what remains when a faulty name, or the last name of an Allow, is removed.
    fn is_left_by_removal(&self, fault: &Fault, place: FaultPlace) -> bool {
        let (old, new) = (&self.comparison.old.spec, &self.comparison.new.spec);
        let had_faulty_selector = self.stored.contains_key(&Precedent::InSelector);
        let was_there = |position: usize| {
            old.rules()
                .get(position)
                .zip(new.rules().get(position))
                .is_some_and(|(old, new)| old.resources == new.resources)
        };
        match fault.rule {
            Rule::IneffectiveDeny => new.rules().is_empty() && had_faulty_selector,
            Rule::EmptyClusterSelector => {
                (had_faulty_selector || new.is(Effect::Allow)) && place.rule().is_some_and(was_there)
            }
            _ => false,
        }
    }

    /// The stored rules that had the fault.
    fn precedents(&self, fault: &Fault, place: FaultPlace) -> impl Iterator<Item = &HashSet<usize>> + Clone {
        // The faults of a filter that lists nothing are the only ones whose path is no part of their key.
        let entry = place.entry(self.comparison.new).filter(|_| fault.is_anywhere);
        let emptied = entry.and_then(|entry| self.stored.get(&Precedent::InEntry(entry.name.clone())));
        self.stored.get(&Precedent::Same(fault.key())).into_iter().chain(emptied)
    }

    fn gains_nothing(&mut self, fault: &Fault, place: FaultPlace) -> Result<bool, Undecided> {
        let Some(rule) = place.rule().and_then(|position| self.comparison.new.spec.rules().get(position))
        else {
            return Ok(false);
        };
        if !self.was_on_all_clusters(fault, place, rule)? {
            return Ok(false);
        }
        if let Some(gains) = self.gains.get(&place) {
            return Ok(!gains);
        }
        let gains = !self.has_broken_filter && self.shows_more_at(place, rule)?;
        self.gains.insert(place, gains);
        Ok(!gains)
    }

    /// Returns true if the stored rules that had the fault selected every cluster that `rule` selects.
    fn was_on_all_clusters(
        &self,
        fault: &Fault,
        place: FaultPlace,
        rule: &ClusterRule,
    ) -> Result<bool, Undecided> {
        let (Comparison { old, new, .. }, [old_regions, _]) = (self.comparison, self.regions()?);
        let (clusters, mut precedents) = (rule.selector.clusters(), self.precedents(fault, place));
        // Narrowing a rule can leave it with only those clusters on which earlier rules have always decided.
        let was_written = |stored: &ClusterRule| {
            matches!(place, FaultPlace::OverriddenEntry(..))
                && place.entry(new).is_some_and(|it| stored.resources.types.contains(it))
        };
        let mut faulty = Vec::new();
        for position in old_regions.rules_meeting(clusters, &self.solver)? {
            let stored = old.spec.rules().get(position);
            faulty.extend(
                stored.filter(|it| {
                    precedents.clone().any(|rules| rules.contains(&position)) || was_written(it)
                }),
            );
        }
        let had_fault = !faulty.is_empty() || precedents.next().is_some();
        let selected = faulty.iter().map(|stored| stored.selector.clusters());
        Ok(faulty.iter().any(|stored| stored.selector == rule.selector)
            || had_fault && self.solver.outside_all(Universe::Subdomain, clusters, selected)?.is_none())
    }

    fn regions(&self) -> Result<&[Regions<'a>; 2], Undecided> {
        let of = |policy| Regions::of(policy, &self.solver);
        self.regions
            .get_or_init(|| Ok([of(self.comparison.old)?, of(self.comparison.new)?]))
            .as_ref()
            .map_err(|_| Undecided)
    }

    /// Returns true if, on a cluster where `place` matters, the new policy shows something that the stored one hid.
    fn shows_more_at(&self, place: FaultPlace, rule: &ClusterRule) -> Result<bool, Undecided> {
        if self.has_same_rules_at(place, rule)? {
            return Ok(false);
        }
        let (solver, new, [old_regions, new_regions]) = (&self.solver, self.comparison.new, self.regions()?);
        let type_names = match place.entry(new) {
            Some(entry) => vec![entry.name.as_str()],
            None => BuiltInType::VARIANTS
                .iter()
                .copied()
                .chain(rule.resources.types.iter().map(|it| it.name.as_str()))
                .collect(),
        };
        for type_name in type_names {
            let (topic, source) = (
                Topic::of_type(type_name),
                MetricSources::of(new, self.comparison.after).defining(type_name).next(),
            );
            for region in new_regions.within(rule.selector.clusters(), topic, solver)? {
                let matters =
                    |position| position == place.rule() || matches!(place, FaultPlace::OverriddenEntry(..));
                let Some(claim) = region.claim.filter(|it| matters(it.rule) && it.shown() != Shown::Nothing)
                else {
                    continue;
                };
                for before in old_regions.within(&region.clusters, topic, solver)? {
                    if before
                        .claim
                        .map_or(Ok(true), |than| shows_more(claim, than, (type_name, source), solver))?
                    {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Returns true if the rules that can decide at `place` are unchanged. That needs no comparison of patterns.
    fn has_same_rules_at(&self, place: FaultPlace, rule: &ClusterRule) -> Result<bool, Undecided> {
        let [old, new] =
            self.regions()?.each_ref().map(|it| it.rules_meeting(rule.selector.clusters(), &self.solver));
        let (old, mut new) = (old?, new?);
        let is_overridden = matches!(place, FaultPlace::OverriddenEntry(..));
        new.retain(|position| is_overridden || Some(*position) <= place.rule());
        self.solver.spend(COMPARISON_COST * new.len())?;
        let rules = |policy: &'a Policy, positions: Vec<usize>| {
            positions.into_iter().map(|it| policy.spec.rules().get(it))
        };
        let count = new.len();
        Ok(rules(self.comparison.new, new).eq(rules(self.comparison.old, old).take(count)))
    }
}

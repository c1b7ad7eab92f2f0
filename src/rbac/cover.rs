//! Which of the permissions in a wanted rule no held rule covers.
//!
//! Kubernetes splits the wanted rule into every (verb, group, resource, name) and tries each on every held
//! rule. This gives the same answer without that product: each wanted entry is mapped to the set of held rules
//! that cover it, entries with equal sets are handled as one, and a combination is covered exactly when its
//! sets intersect.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};

use super::gain::spend;
use super::permission::{Axis, Coverage};
use super::{Permission, Permissions, Target};
use crate::budget::Budget;
use crate::text::Text;

// The fixed part of the cost of each step, to which the sizes of its sets and strings are added.
const CLASS_COST: usize = 20;
const LOOKUP_COST: usize = 2;
const INTERSECTION_COST: usize = 5;
const PERMISSION_COST: usize = 20;

/// Held rules, indexed by their entries.
#[derive(Debug, Default)]
pub struct Cover<'a> {
    size: usize,
    rules_with: HashMap<(Axis, Coverage<'a>), Vec<usize>>,
    /// The entries that many rules have, such as the verb `get`, as sets that are quick to join.
    common: HashMap<(Axis, Coverage<'a>), FixedBitSet>,
    prefix_lengths: BTreeSet<usize>,
}

/// Some of a [`Cover`]'s rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection(FixedBitSet);

/// Entries of one list of the wanted rule that the same held rules cover.
struct Class<'w> {
    covered_by: FixedBitSet,
    entries: Vec<Option<&'w str>>,
}

impl<'a> FromIterator<Permissions<'a>> for Cover<'a> {
    fn from_iter<I: IntoIterator<Item = Permissions<'a>>>(held: I) -> Self {
        let mut cover = Self::default();
        for rule in held {
            let entries = Axis::ALL
                .into_iter()
                .flat_map(|axis| axis.of(rule).iter().map(move |it| (axis, axis.held(it))));
            for key in entries.chain(rule.targets.names.is_empty().then_some((Axis::Name, Coverage::Any))) {
                cover.rules_with.entry(key).or_default().push(cover.size);
                if let (_, Coverage::Prefix(prefix)) = key {
                    cover.prefix_lengths.insert(prefix.len());
                }
            }
            cover.size += 1;
        }
        // From this share on, a set is smaller than the list that it replaces.
        let common = cover.rules_with.extract_if(|_, rules| rules.len() > 8 + cover.size / 64);
        cover.common = common.map(|(key, rules)| (key, rules.into_iter().collect())).collect();
        cover
    }
}

impl Cover<'_> {
    /// The rules, by their position, that pass `applies`.
    pub fn select(&self, applies: impl Fn(usize) -> bool) -> Selection {
        let mut rules = FixedBitSet::with_capacity(self.size);
        rules.extend((0..self.size).filter(|index| applies(*index)));
        Selection(rules)
    }

    /// Calls `found` with each permission of `wanted` that no rule `among` those selected covers, until it
    /// breaks or the budget runs out. Either of those is a `Break`.
    pub fn uncovered(
        &self,
        wanted: Permissions<'_>,
        among: &Selection,
        budget: &Budget,
        mut found: impl FnMut(Permission) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let classes = |axis| self.classes(axis, wanted, among, budget);
        let text = |entry: &Option<&str>| Text::from(entry.unwrap_or_default());
        let verbs = classes(Axis::Verb)?;
        let axes = [&*classes(Axis::Group)?, &*classes(Axis::Resource)?, &*classes(Axis::Name)?, &*verbs];
        find_gaps(&axes, &among.0, &mut Vec::new(), budget, &mut |gap| {
            let [group, resource, name, verb] = gap else { return ControlFlow::Continue(()) };
            let target =
                Target::Resource { group: text(group), resource: text(resource), name: name.map(Text::from) };
            found(Permission { target, verb: text(verb) })
        })?;
        find_gaps(&[&classes(Axis::Url)?, &verbs], &among.0, &mut Vec::new(), budget, &mut |gap| {
            let [url, verb] = gap else { return ControlFlow::Continue(()) };
            found(Permission { target: Target::Url(text(url)), verb: text(verb) })
        })
    }

    fn classes<'w>(
        &self,
        axis: Axis,
        wanted: Permissions<'w>,
        among: &Selection,
        budget: &Budget,
    ) -> ControlFlow<(), Vec<Class<'w>>> {
        let written = axis.of(wanted);
        let every_name = (axis == Axis::Name && written.is_empty()).then_some(None);
        let mut seen = HashSet::default();
        let mut positions = HashMap::default();
        let mut classes: Vec<Class<'w>> = Vec::new();
        for entry in written.iter().map(|entry| Some(entry.as_str())).chain(every_name) {
            if written.len() > 1 && !seen.insert(entry) {
                continue;
            }
            let mut covered_by = FixedBitSet::with_capacity(self.size);
            // Charged by the bytes of the set rather than the time it takes, which bounds memory too.
            spend(budget, CLASS_COST + self.size / 4)?;
            for coverage in axis.covering(entry).chain(self.prefixes_of(entry.filter(|_| axis == Axis::Url)))
            {
                let rules = self.rules_with.get(&(axis, coverage)).map_or(&[][..], Vec::as_slice);
                spend(budget, LOOKUP_COST + rules.len() / 4 + entry.map_or(0, str::len) / 64)?;
                covered_by.extend(rules.iter().copied());
                if let Some(many) = self.common.get(&(axis, coverage)) {
                    spend(budget, self.size / 256)?;
                    covered_by.union_with(many);
                }
            }
            covered_by.intersect_with(&among.0);
            let position = *positions.entry(covered_by.clone()).or_insert(classes.len());
            match classes.get_mut(position) {
                Some(class) => class.entries.push(entry),
                None => classes.push(Class { covered_by, entries: vec![entry] }),
            }
        }
        ControlFlow::Continue(classes)
    }

    fn prefixes_of<'w>(&self, url: Option<&'w str>) -> impl Iterator<Item = Coverage<'w>> {
        url.into_iter().flat_map(|url| {
            self.prefix_lengths
                .range(..=url.len())
                .filter_map(|length| url.get(..*length))
                .map(Coverage::Prefix)
        })
    }
}

type Found<'f> = dyn FnMut(&[Option<&str>]) -> ControlFlow<()> + 'f;

/// Tries each class of the next axis on the rules that cover those `chosen` so far.
fn find_gaps<'c, 'w>(
    axes: &[&'c [Class<'w>]],
    candidates: &FixedBitSet,
    chosen: &mut Vec<&'c Class<'w>>,
    budget: &Budget,
    found: &mut Found<'_>,
) -> ControlFlow<()> {
    let Some((axis, later)) = axes.split_first() else {
        return if candidates.is_clear() {
            spell_out(chosen, &mut Vec::new(), budget, found)
        } else {
            ControlFlow::Continue(())
        };
    };
    if later.iter().any(|axis| axis.is_empty()) {
        return ControlFlow::Continue(());
    }
    let mut left = candidates.clone();
    axis.iter().try_for_each(|class| {
        spend(budget, INTERSECTION_COST + candidates.len() / 512)?;
        left.clone_from(candidates);
        left.intersect_with(&class.covered_by);
        chosen.push(class);
        let flow = find_gaps(later, &left, chosen, budget, found);
        chosen.pop();
        flow
    })
}

/// Lists every combination of the entries of some classes.
fn spell_out<'w>(
    classes: &[&Class<'w>],
    entries: &mut Vec<Option<&'w str>>,
    budget: &Budget,
    found: &mut Found<'_>,
) -> ControlFlow<()> {
    let Some((class, later)) = classes.split_first() else {
        spend(
            budget,
            PERMISSION_COST + entries.iter().flatten().map(|entry| entry.len() / 16).sum::<usize>(),
        )?;
        return found(entries);
    };
    class.entries.iter().try_for_each(|entry| {
        entries.push(*entry);
        let flow = spell_out(later, entries, budget, found);
        entries.pop();
        flow
    })
}

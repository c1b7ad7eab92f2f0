//! From a RoleTemplate to the permissions that it grants, by all three methods.

use super::select::{is_valid_selector, select_through_aggregation};
use super::{Defects, Entry, Grant, Permissions, Place, Through};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{
    AggregationRule, FunctionResource, LabelSelector, Object, Reference, ResourceRule, RoleTemplate, labels,
};
use crate::text::Text;

/// The cost of each grant. It is far above the time that one takes, so that the budget bounds their memory too.
const GRANT_COST: usize = 50;
/// The cost of sorting, for each FunctionResource that `*` brings in.
const SORTING_COST: usize = 20;

/// Any role may refer to a FunctionResource with the verb `*`, now or later.
static ANY_VERB: [Text; 1] = [Text::const_new("*")];

/// Everything that a role grants, as far as the catalog can tell. The default one grants nothing.
#[derive(Clone, Debug, Default)]
pub struct Resolution<'a> {
    /// The role's level.
    pub level: &'a str,
    /// The grants, in the order of the entries that they come from.
    pub grants: Vec<Grant<'a>>,
    /// The positions in `rules` of references that the catalog has no FunctionResource for.
    pub unresolved: Vec<usize>,
    pub(super) references: &'a [Reference],
    aggregation_rules: &'a [AggregationRule],
    pub(super) reference_defects: Defects,
    pub(super) selector_defects: Defects,
}

/// Resolves `role` against `catalog`. If the budget runs out, grants are missing.
///
/// `default_level` is the level that mutation gives to a role without one.
pub fn resolve<'a>(
    role: &'a RoleTemplate,
    default_level: &'a str,
    catalog: &'a Catalog,
    budget: &Budget,
) -> Resolution<'a> {
    let spec = &role.spec;
    let has_conflict = !spec.references.is_empty() && !spec.aggregation_rules.is_empty();
    let mut selectors = spec.aggregation_rules.iter().flat_map(|rule| &rule.selectors);
    let reference_defects =
        if_malformed(role, Defects::MALFORMED_ROLE) | when(has_conflict, Defects::METHOD_CONFLICT);
    let mut resolution = Resolution {
        level: role.metadata.label(labels::LEVEL).unwrap_or(default_level),
        grants: Vec::with_capacity(2 * spec.references.len()),
        unresolved: Vec::new(),
        references: &spec.references,
        aggregation_rules: &spec.aggregation_rules,
        reference_defects,
        selector_defects: reference_defects
            | when(!selectors.all(is_valid_selector), Defects::INVALID_SELECTOR),
    };
    // Each step stops when the budget runs out, and the budget records that.
    resolution.add_references(catalog, budget);
    resolution.add_custom_rules(role, budget);
    resolution.add_selected(catalog, budget);
    resolution
}

impl<'a> Resolution<'a> {
    /// The most that a role can get by referring to `function`.
    pub fn of_function(function: &'a FunctionResource, budget: &Budget) -> Self {
        let mut resolution = Self::default();
        resolution.add_function(function, &ANY_VERB, Entry::Rule, Through::Nothing, budget);
        resolution
    }

    /// From now on, takes the role to be in force in spite of `defects`.
    pub fn overlook(&mut self, defects: Defects) {
        let of_grants = self.grants.iter_mut().map(|grant| &mut grant.defects);
        of_grants
            .chain([&mut self.reference_defects, &mut self.selector_defects])
            .for_each(|it| it.remove(defects));
    }

    /// Returns true if `entry` grants nothing.
    pub fn is_idle(&self, entry: Entry) -> bool {
        self.grants.binary_search_by_key(&entry, |grant| grant.entry).is_err()
    }

    /// Every selector of the role, with its entry and its scope.
    pub fn selectors(&self) -> impl Iterator<Item = (Entry, Place<'a>, &'a LabelSelector)> + use<'a> {
        self.aggregation_rules.iter().enumerate().flat_map(|(rule, aggregation)| {
            let selectors = aggregation.selectors.iter().enumerate();
            selectors.map(move |(index, it)| {
                (Entry::Selector { rule, index }, Place::Scope(&aggregation.scope), it)
            })
        })
    }

    fn add(&mut self, grant: Grant<'a>, budget: &Budget) -> Option<()> {
        let Permissions { targets, verbs } = grant.permissions;
        budget.spend(GRANT_COST + targets.size() + verbs.len()).then(|| self.grants.push(grant))
    }

    fn add_references(&mut self, catalog: &'a Catalog, budget: &Budget) -> Option<()> {
        let functions = catalog.function_resources();
        for (index, reference) in self.references.iter().enumerate() {
            let mut add = |function| {
                let through = Through::Function(function);
                self.add_function(function, &reference.verbs, |_| Entry::Rule(index), through, budget)
            };
            match functions.map(|all| (all, all.get(&reference.name))) {
                Some((all, _)) if reference.name == "*" => {
                    budget.spend(SORTING_COST * all.iter().len()).then_some(())?;
                    all.sorted().into_iter().try_for_each(add)?;
                }
                Some((_, Some(function))) => add(function)?,
                _ => self.unresolved.push(index),
            }
        }
        Some(())
    }

    fn add_function(
        &mut self,
        function: &'a FunctionResource,
        verbs: &'a [Text],
        entry: impl Fn(usize) -> Entry,
        through: Through<'a>,
        budget: &Budget,
    ) -> Option<()> {
        let is_invalid =
            |rule: &ResourceRule| rule.targets.resources.is_empty() == rule.targets.urls.is_empty();
        let shared = self.reference_defects
            | if_malformed(function, Defects::MALFORMED_FUNCTION)
            | when(function.spec.rules.iter().any(is_invalid), Defects::BESIDE_INVALID_RULE);
        function.spec.rules.iter().enumerate().try_for_each(|(index, rule)| {
            let (permissions, place) =
                (Permissions { targets: &rule.targets, verbs }, Place::Binding(&rule.binding));
            let defects = shared | when(is_invalid(rule), Defects::INVALID_RULE);
            self.add(Grant { permissions, place, entry: entry(index), through, defects }, budget)
        })
    }

    fn add_custom_rules(&mut self, role: &'a RoleTemplate, budget: &Budget) -> Option<()> {
        let rules = role.spec.custom_rules.iter().map(|custom| &custom.rule);
        let shared = if_malformed(role, Defects::MALFORMED_ROLE)
            | when(!rules.clone().all(|rule| rule.is_valid()), Defects::BESIDE_INVALID_RULE);
        rules.enumerate().try_for_each(|(index, rule)| {
            let (entry, defects) =
                (Entry::CustomRule(index), shared | when(!rule.is_valid(), Defects::INVALID_RULE));
            let grant = Grant {
                permissions: rule.into(),
                place: Place::Level,
                entry,
                through: Through::Nothing,
                defects,
            };
            self.add(grant, budget)
        })
    }

    fn add_selected(&mut self, catalog: &'a Catalog, budget: &Budget) -> Option<()> {
        let defects = self.selector_defects;
        for (entry, place, selector) in self.selectors() {
            for role in select_through_aggregation(selector, catalog.cluster_roles()?, budget) {
                let through = Through::ClusterRole(role);
                for rule in &role.spec.rules {
                    self.add(Grant { permissions: rule.into(), place, entry, through, defects }, budget)?;
                }
            }
        }
        Some(())
    }
}

fn when(applies: bool, defect: Defects) -> Defects {
    if applies { defect } else { Defects::empty() }
}

fn if_malformed<S>(object: &Object<S>, defect: Defects) -> Defects {
    when(!object.is_well_formed(), defect)
}

//! `aggregationRules`: scopes and ClusterRole selectors.

use super::resolve;
use crate::model::{AggregationRule, AggregationScope, Kind, Path, RoleSpec, RoleTemplate, labels};
use crate::rbac::{self, Entry, Term};
use crate::rules::{Check, Lookup, Rule};
use crate::text::Quoted;

/// To name the term that nothing satisfies, this many terms of a selector are tried alone.
const TERMS_TRIED_ALONE: usize = 8;

pub(super) fn check(role: &RoleSpec, is_custom: bool, check: &mut Check<'_>) {
    for (index, rule) in role.aggregation_rules.iter().enumerate() {
        let path = Path::SPEC.entry("aggregationRules", index);
        check.require_known(Rule::InvalidScope, path.field("scope"), "scope", &rule.scope);
        let selectors = path.field("clusterRoleSelectors");
        if rule.selectors.is_empty() {
            check.report(
                Rule::InvalidSelector,
                selectors,
                "has no selector; add one or remove the aggregation rule",
            );
        }
        for (position, selector) in rule.selectors.iter().enumerate() {
            let path = selectors.item(position);
            rbac::selector_errors(path, selector, |path, text, error| {
                check
                    .report(Rule::InvalidSelector, path, format_args!("{} {error}", Quoted(text)))
                    .about(text);
            });
            let mut terms = rbac::terms(selector);
            check_scope_labels(path, rule, terms.clone(), check);
            let has_only_known_terms =
                selector.match_expressions.iter().all(|term| term.operator.known().is_some());
            if is_custom && has_only_known_terms && !terms.any(Term::requires_label) {
                let message = "requires no label, so it picks up nearly every ClusterRole, including \
                               cluster-admin; add matchLabels";
                check.report(Rule::SelectorMatchesEverything, path, message).may_repeat();
            }
        }
    }
}

fn check_scope_labels<'t>(
    path: Path<'_>,
    rule: &AggregationRule,
    terms: impl Iterator<Item = Term<'t>>,
    check: &mut Check<'_>,
) {
    let Some(scope) = rule.scope.known() else { return };
    for term in terms.filter(|term| term.requires_label()) {
        let Some(asked) = term.key.strip_prefix(labels::SCOPE_PREFIX) else { continue };
        if asked.parse::<AggregationScope>() != Ok(scope) {
            let message = format_args!(
                "asks for the ClusterRoles of scope {} under scope \"{}\"; make the two agree",
                Quoted(asked),
                rule.scope
            );
            check.report(Rule::ScopeLabelMismatch, path, message).about(asked).about(scope.into());
        }
    }
}

/// Reports the selectors that no ClusterRole matches.
pub(super) fn check_matches(role: &RoleSpec, check: &mut Check<'_>) {
    const RULE: Rule = Rule::SelectorMatchesNothing;
    let (Some(roles), budget) = (check.catalog.cluster_roles(), check.budget) else { return };
    check.relies_on(RULE, Lookup::all(Kind::ClusterRole));
    let matches_nothing =
        |terms: &[Term<'_>]| rbac::select(terms, roles, budget).is_empty() && !budget.is_exhausted();
    for (rule, aggregation) in role.aggregation_rules.iter().enumerate() {
        for (index, selector) in aggregation.selectors.iter().enumerate() {
            let terms = Vec::from_iter(rbac::terms(selector));
            let is_specific = terms.iter().any(|term| term.requires_label());
            if is_specific && rbac::is_valid_selector(selector) && matches_nothing(&terms) {
                let mut required = terms.iter().filter(|term| term.requires_label()).take(TERMS_TRIED_ALONE);
                let cause = match required.find(|term| matches_nothing(&[**term])) {
                    Some(term) => format!("none satisfies {term}"),
                    None => "none satisfies all its terms at once".into(),
                };
                let message =
                    format_args!("matches no ClusterRole, as {cause}; label one or correct the selector");
                let query = rbac::selector_query(selector);
                let lookup = Lookup::labelled(Kind::ClusterRole, &query);
                check
                    .report(RULE, Entry::Selector { rule, index }, message)
                    .about(&query)
                    .resting_on([lookup]);
            }
        }
    }
}

/// A ClusterRole that was written a moment ago may not be in the catalog yet, so a new selector is tried live.
pub(super) fn confirm_new_selectors<'a>(
    old: impl FnOnce() -> Option<&'a RoleTemplate>,
    new: &RoleTemplate,
    check: &mut Check<'_>,
) {
    let Some(roles) = check.catalog.cluster_roles().filter(|_| check.catalog.is_cache()) else { return };
    if new.spec.aggregation_rules.is_empty() || check.settings.is_built_in(&new.metadata) {
        return;
    }
    let (old, new) = (old().map(|old| resolve(old, check)).unwrap_or_default(), resolve(new, check));
    let mut wider = Vec::from_iter(rbac::wider_selectors(&old, &new, check.budget)).into_iter().peekable();
    for (_, _, selector) in new.selectors().filter(|(entry, ..)| wider.next_if_eq(entry).is_some()) {
        let aggregating = rbac::select_through_aggregation(selector, roles, check.budget);
        let tried = aggregating.into_iter().flat_map(|role| role.spec.selectors()).chain([selector]);
        for selector in tried.filter(|selector| rbac::is_valid_selector(selector)) {
            let lookup = Lookup::labelled(Kind::ClusterRole, &rbac::selector_query(selector));
            super::grants::rules_on_grants(check.settings)
                .for_each(|rule| check.must_confirm(rule, lookup.clone()));
        }
    }
}

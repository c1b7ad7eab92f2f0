//! `aggregationRules`: scopes and ClusterRole selectors.

use std::fmt::Display;

use crate::model::{AggregationRule, AggregationScope, Kind, LabelSelector, Operator, RoleSpec, labels};
use crate::rbac::{self, Term};
use crate::rules::{Check, Extent, Lookup, Rule};
use crate::text::{Key, Quoted};

pub fn check(role: &RoleSpec, is_custom: bool, check: &mut Check<'_>) {
    for (index, rule) in role.aggregation_rules.iter().enumerate() {
        let path = format_args!("spec.aggregationRules[{index}]");
        check.require_known(Rule::InvalidScope, format_args!("{path}.scope"), "scope", &rule.scope);
        if rule.selectors.is_empty() {
            let message = "has no selector; add one or remove the aggregation rule";
            check.report(Rule::InvalidSelector, format_args!("{path}.clusterRoleSelectors"), message);
        }
        for (position, selector) in rule.selectors.iter().enumerate() {
            let path = format_args!("{path}.clusterRoleSelectors[{position}]");
            let is_valid = check_syntax(&path, selector, check);
            let terms = Vec::from_iter(rbac::terms(selector));
            check_scope_labels(&path, rule, &terms, check);
            let has_only_known_terms =
                terms.len() == selector.match_labels.iter().len() + selector.match_expressions.len();
            if is_custom && has_only_known_terms && !terms.iter().any(|term| term.requires_label()) {
                let message = "requires no label, so it picks up nearly every ClusterRole, cluster-admin among them; add matchLabels";
                check
                    .report(Rule::SelectorMatchesEverything, path, message)
                    .identified_by(Quoted(rule.scope.as_str()))
                    .spanning(|| Extent::of_exclusions(&terms));
            } else if is_valid {
                check_matches(&path, &terms, check);
            }
        }
    }
}

/// Reports what Kubernetes would refuse, and returns whether there is nothing.
fn check_syntax(path: &dyn Display, selector: &LabelSelector, check: &mut Check<'_>) -> bool {
    const KEY: &str = "is not a label key; use an optional DNS prefix and \"/\", then up to 63 letters, digits, \"-\", \"_\" and \".\"";
    const VALUE: &str = "is not a label value; use up to 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end";
    let mut is_valid = true;
    let mut require = |holds: bool, step: &dyn Display, text: &str, problem: &str| {
        if !holds {
            is_valid = false;
            check.report(
                Rule::InvalidSelector,
                format_args!("{path}{step}"),
                format_args!("{} {problem}", Quoted(text)),
            );
        }
    };
    for (key, value) in selector.match_labels.iter() {
        let step = format_args!(".matchLabels{}", Key(key));
        require(labels::is_key(key), &step, key, KEY);
        require(labels::is_value(value), &step, value, VALUE);
    }
    for (index, expression) in selector.match_expressions.iter().enumerate() {
        let (step, operator) = (format_args!(".matchExpressions[{index}]"), expression.operator.as_str());
        require(labels::is_key(&expression.key), &format_args!("{step}.key"), &expression.key, KEY);
        let (holds, field, problem) = match expression.operator.known() {
            Some(Operator::In | Operator::NotIn) => {
                (!expression.values.is_empty(), "values", "needs values; list at least one")
            }
            Some(Operator::Exists | Operator::DoesNotExist) => {
                (expression.values.is_empty(), "values", "takes no values; remove them")
            }
            None => (false, "operator", "is not an operator; use In, NotIn, Exists or DoesNotExist"),
        };
        require(holds, &format_args!("{step}.{field}"), operator, problem);
        for (position, value) in expression.values.iter().enumerate() {
            require(labels::is_value(value), &format_args!("{step}.values[{position}]"), value, VALUE);
        }
    }
    is_valid
}

fn check_scope_labels(path: &dyn Display, rule: &AggregationRule, terms: &[Term<'_>], check: &mut Check<'_>) {
    let Some(scope) = rule.scope.known() else { return };
    for term in terms.iter().filter(|term| term.requires_label()) {
        let Some(asked) = term.key.strip_prefix(labels::SCOPE_PREFIX) else { continue };
        if asked.parse::<AggregationScope>() != Ok(scope) {
            let message = format_args!(
                "asks for the ClusterRoles of scope {} under scope \"{}\"; make the two agree",
                Quoted(asked),
                rule.scope
            );
            check.report(Rule::ScopeLabelMismatch, path, message);
        }
    }
}

fn check_matches(path: &dyn Display, terms: &[Term<'_>], check: &mut Check<'_>) {
    const RULE: Rule = Rule::SelectorMatchesNothing;
    let Some(roles) = check.catalog.cluster_roles().filter(|_| check.runs(RULE)) else { return };
    check.relies_on(RULE, Lookup::all(Kind::ClusterRole));
    let budget = check.budget;
    let matches_nothing =
        |terms: &[Term<'_>]| rbac::select(terms, roles, budget).is_empty() && !budget.is_exhausted();
    if matches_nothing(terms) {
        let cause = match terms.iter().find(|term| matches_nothing(&[**term])) {
            Some(term) => format!("none satisfies {term}"),
            None => "none satisfies all its terms at once".into(),
        };
        let message = format_args!("matches no ClusterRole, as {cause}; label one or correct the selector");
        check.report(RULE, path, message).resting_on([Lookup::all(Kind::ClusterRole)]);
    }
}

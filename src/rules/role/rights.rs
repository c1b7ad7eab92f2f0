//! What an unprivileged requester may not do to a role.
//!
//! Kubernetes checks only the controller that compiles a role, so this is the only check on its author.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::label_path;
use crate::model::{Kind, Operator, Reference, RoleSpec, RoleTemplate, labels};
use crate::rbac::{self, Source};
use crate::rules::requester::Addition;
use crate::rules::settings::is_official;
use crate::rules::{Check, Judged, Lookup, Requester, Rule};
use crate::text::{Quoted, Text};

pub fn check(
    old: Option<&RoleTemplate>,
    new: Option<&RoleTemplate>,
    requester: &Requester<'_>,
    check: &mut Check<'_>,
) {
    check_built_in(old, new, requester, check);
    let Some(new) = new.filter(|_| check.runs(Rule::PrivilegeEscalation)) else { return };
    let nothing = RoleSpec::default();
    let old = old.filter(|old| !RoleSpec::widens(old, new, check.settings) && !old.is_repaired_by(new));
    let old = old.map_or(&nothing, |old| &old.spec);
    check_selectors(old, &new.spec, requester, check);
    check_permissions(old, &new.spec, requester, check);
}

fn check_built_in(
    old: Option<&RoleTemplate>,
    new: Option<&RoleTemplate>,
    requester: &Requester<'_>,
    check: &mut Check<'_>,
) {
    let is_marked = |role: Option<&RoleTemplate>| role.is_some_and(|role| is_official(&role.metadata));
    if [old, new].into_iter().flatten().any(|role| check.settings.is_built_in(&role.metadata)) {
        let deed = match (old, new) {
            (None, _) => "create a built-in role",
            (_, None) => "delete a built-in role",
            _ => "change a built-in role",
        };
        requester.refuse(Rule::BuiltInProtected, "metadata.name", deed, None, check);
    } else if is_marked(new) && !is_marked(old) {
        requester.refuse(
            Rule::BuiltInProtected,
            label_path(labels::OFFICIAL),
            "label a role as official",
            None,
            check,
        );
    }
}

fn check_selectors(old: &RoleSpec, new: &RoleSpec, requester: &Requester<'_>, check: &mut Check<'_>) {
    let before: HashSet<_> = selectors(old).map(|(_, meaning)| meaning).collect();
    for ((rule, index), _) in selectors(new).filter(|(_, meaning)| !before.contains(meaning)) {
        let path = format_args!("spec.aggregationRules[{rule}].clusterRoleSelectors[{index}]");
        let deed = "add or change a selector, as it can match ClusterRoles to come";
        requester.refuse(Rule::PrivilegeEscalation, path, deed, None, check);
    }
}

/// A selector's scope and terms, in an order that does not depend on how they were written.
type Meaning<'a> = (&'a str, BTreeSet<(&'a str, &'a str, BTreeSet<&'a Text>)>);

fn selectors(role: &RoleSpec) -> impl Iterator<Item = ((usize, usize), Meaning<'_>)> {
    role.aggregation_rules.iter().enumerate().flat_map(|(position, rule)| {
        // Every invalid scope is one scope here, which keeps a long one from being hashed for each selector.
        let scope = rule.scope.known().map_or("", <&str>::from);
        rule.selectors.iter().enumerate().map(move |(index, selector)| {
            let labels = selector
                .match_labels
                .iter()
                .map(|(key, value)| (key.as_str(), Operator::In.into(), [value].into()));
            // A term with an unknown operator counts: it is what keeps the selector from matching.
            let expressions = (selector.match_expressions.iter())
                .map(|term| (term.key.as_str(), term.operator.as_str(), term.values.iter().collect()));
            ((position, index), (scope, labels.chain(expressions).collect()))
        })
    })
}

fn check_permissions(old: &RoleSpec, new: &RoleSpec, requester: &Requester<'_>, check: &mut Check<'_>) {
    let mut verbs_before: HashMap<&str, HashSet<&str>> = HashMap::default();
    for reference in &old.references {
        verbs_before
            .entry(&reference.name)
            .or_default()
            .extend(reference.verbs.iter().map(|verb| verb.as_str()));
    }
    let had = |name: &str, verb: &str| {
        verbs_before.get(name).is_some_and(|verbs| verbs.contains(verb) || verbs.contains("*"))
    };
    let is_wider = |reference: &Reference| {
        reference.verbs.iter().any(|verb| !had(&reference.name, verb) && !had("*", verb))
    };
    let wider =
        Vec::from_iter(new.references.iter().map(|reference| Some(reference).filter(|it| is_wider(it))));

    let functions = check.catalog.function_resources();
    for (index, Reference { name, .. }) in
        wider.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?)))
    {
        check.relies_on(Rule::PrivilegeEscalation, Lookup::all(Kind::FunctionResource));
        // `*` includes FunctionResources to come, so it is never resolved.
        if functions.is_none_or(|functions| functions.get(name).is_none()) {
            let path = format_args!("spec.rules[{index}].functionResourceRef");
            let deed = format_args!(
                "add or widen a reference to {}, as what it will grant is unknown",
                Quoted(name)
            );
            let unless = labels::is_object_name(name).then(|| Lookup::named(Kind::FunctionResource, name));
            requester.refuse(Rule::PrivilegeEscalation, path, deed, unless, check);
        }
    }

    let rules_before: HashSet<_> =
        old.custom_rules.iter().map(|custom| rbac::Permissions::from(&custom.rule)).collect();
    let grants = rbac::resolve(new, check.catalog, check.budget).grants.into_iter();
    let added = grants.filter(|grant| match grant.source {
        Source::Reference { index, .. } => wider.get(index).is_some_and(Option::is_some),
        Source::CustomRule(_) => !rules_before.contains(&grant.permissions),
        Source::Selector { .. } => false,
    });
    let additions = Vec::from_iter(added.map(|grant| Addition {
        permissions: grant.permissions,
        place: grant.place,
        path: grant.source,
        through: grant.source.through(),
    }));
    if !additions.is_empty() {
        let before = rbac::resolve(old, check.catalog, check.budget).grants.into_iter();
        requester.check_additions(
            &Vec::from_iter(before.map(|it| (it.permissions, it.place))),
            &additions,
            check,
        );
    }
}

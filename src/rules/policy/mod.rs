//! The rules for a MonitorAccessPolicy.

mod conflicts;
mod filters;
mod selectors;
mod sources;
mod types;

use foldhash::HashSet;

pub use self::selectors::MAX_PATTERN_BYTES;
use super::{Check, Comparison, Fault, Judged, Rule, Severity, Write, access_ban};
use crate::defaults::{self, BuiltInLabels, Rewrite};
use crate::model::{Effect, Moment, Policy, PolicySpec, Registration};
use crate::text::{Listed, Quoted};

const RULES: &str = "spec.scope.clusters.rules";
const BROAD_GROUPS: [&str; 3] = ["system:authenticated", "system:unauthenticated", "system:serviceaccounts"];

impl Judged for PolicySpec {
    const REGISTRATION: Registration = Registration { is_mutated: true, ..Registration::USUAL };
    const DEFAULT_LABELS: Option<BuiltInLabels> = Some(defaults::policy_labels);
    const REWRITES: Option<fn(&Self) -> Vec<Rewrite<'_>>> =
        Some(|policy| defaults::rewrites(policy).collect());

    fn check(policy: &Policy, check: &mut Check<'_>) {
        let spec = &policy.spec;
        check_identity(spec, check);
        check_validity(spec, check);
        check.require_known(Rule::InvalidValue, "spec.access.effect", "effect", &spec.access.effect);
        check.require_known(
            Rule::InvalidValue,
            "spec.scope.clusters.default",
            "default",
            spec.cluster_default(),
        );
        defaults::rewrites(spec).for_each(|rewrite| report_rewrite(&rewrite, check));
        if spec.is(Effect::Deny) && spec.rules().is_empty() {
            let message =
                "is empty, so this Deny blocks no cluster; add a rule, with matchPattern: \".*\" for all";
            check.report(Rule::IneffectiveDeny, RULES, message);
        }
        let sources = sources::Sources::of(policy, check);
        for (index, rule) in spec.rules().iter().enumerate() {
            let path = format_args!("{RULES}[{index}]");
            selectors::check(&format_args!("{path}.selector"), &rule.selector, spec, check);
            if spec.is(Effect::Allow) && rule.permissions.view == Some(false) {
                let message = "is not enforced by ClusterPulse 1.0, so the clusters stay visible; leave them out of the selector";
                check.report(Rule::UnenforcedSetting, format_args!("{path}.permissions.view"), message);
            }
            types::check(&format_args!("{path}.resources"), &rule.resources, spec, &sources, check);
        }
        conflicts::check(policy, check);
    }

    fn check_write(write: &Write<'_, Self>, check: &mut Check<'_>) {
        access_ban::check_write(write, check);
    }

    fn check_stored(policy: &Policy, check: &mut Check<'_>) {
        access_ban::check_stored(policy, check);
    }

    fn tolerance<'a>(
        comparison: Comparison<'a, Self>,
        _: Vec<Fault>,
    ) -> impl FnMut(&Fault, bool) -> bool + 'a {
        let (old, new) = (&comparison.old.spec, &comparison.new.spec);
        let gains_subject = || {
            let before = HashSet::from_iter(old.principals());
            new.principals().any(|principal| !before.contains(&principal))
        };
        let widens = new.is(Effect::Allow)
            && (!old.is(Effect::Allow) || new.access.enabled && !old.access.enabled || gains_subject());
        move |_: &Fault, was_stored| was_stored && !widens
    }
}

/// Reports a spelling of the vendor's guide that ClusterPulse itself refuses.
pub(crate) fn report_rewrite(rewrite: &Rewrite<'_>, check: &mut Check<'_>) {
    match rewrite {
        Rewrite::ClusterDefault { written, meant } => {
            let message = format_args!(
                "ClusterPulse refuses \"{written}\", which is taken as \"{meant}\"; write default: {meant}"
            );
            check.report(Rule::LegacySpelling, "spec.scope.clusters.default", message);
        }
        Rewrite::BareLabels { rule, labels } => {
            let pairs = labels.iter().map(|(key, value)| format!("{}: {}", Quoted(key), Quoted(value)));
            let message = format_args!(
                "ClusterPulse's own CRD refuses bare labels, which are taken as matchLabels; write selector: {{matchLabels: {{{}}}}}",
                Listed::first(8, pairs)
            );
            check.report(Rule::LegacySpelling, format_args!("{RULES}[{rule}].selector"), message);
        }
    }
}

/// A Deny never uses its filters, so a fault in one harms nobody.
fn severity_of_filters(policy: &PolicySpec) -> Severity {
    if policy.is(Effect::Deny) { Severity::Harmless } else { Severity::Usual }
}

fn check_identity(policy: &PolicySpec, check: &mut Check<'_>) {
    const SUBJECTS: &str = "spec.identity.subjects";
    const EMPTY: &str = "is empty; give a name or remove the entry";
    let (priority, subjects) = (policy.identity.priority, &policy.identity.subjects);
    if !(1..=10_000).contains(&priority) {
        check.report(
            Rule::InvalidValue,
            "spec.identity.priority",
            format_args!("{priority} is out of range; use 1 to 10000"),
        );
    }
    if policy.principals().next().is_none() {
        check.report(Rule::NoSubjects, SUBJECTS, "names nobody; add users, groups or serviceAccounts");
    }
    for (list, names) in [("users", &subjects.users), ("groups", &subjects.groups)] {
        for (index, name) in names.iter().enumerate() {
            let path = format_args!("{SUBJECTS}.{list}[{index}]");
            if name.trim().is_empty() {
                check.report(Rule::InvalidValue, path, EMPTY).identified_by(list);
            } else if policy.is(Effect::Allow) && BROAD_GROUPS.contains(&name.as_str()) {
                let message = format_args!(
                    "{} opens this Allow to nearly everyone; name a narrower group",
                    Quoted(name)
                );
                check.report(Rule::BroadSubject, path, message);
            }
        }
    }
    for (index, _) in subjects.service_accounts.iter().enumerate().filter(|(_, it)| it.name.trim().is_empty())
    {
        check.report(Rule::InvalidValue, format_args!("{SUBJECTS}.serviceAccounts[{index}].name"), EMPTY);
    }
}

fn check_validity(policy: &PolicySpec, check: &mut Check<'_>) {
    const VALIDITY: &str = "spec.lifecycle.validity";
    let validity = policy.validity();
    for (field, text) in [("notBefore", &validity.not_before), ("notAfter", &validity.not_after)] {
        if !text.is_empty() && Moment::parse(text).is_none() {
            let message = format_args!(
                "{} is not an RFC 3339 time, so ClusterPulse would ignore the policy; write it like \"2030-01-31T00:00:00Z\"",
                Quoted(text)
            );
            check.report(Rule::InvalidValidity, format_args!("{VALIDITY}.{field}"), message);
        }
    }
    let path = format_args!("{VALIDITY}.notAfter");
    if validity.window().is_some_and(|(start, end)| start >= end) {
        check.report(
            Rule::InvalidValidity,
            path,
            "is not after notBefore, so the policy never applies; correct one of the two",
        );
    } else if Moment::parse(&validity.not_after).is_some_and(|end| end < check.now) {
        let message = format_args!("{} has passed; extend or delete the policy", Quoted(&validity.not_after));
        check.report(Rule::ExpiredPolicy, path, message);
    }
}

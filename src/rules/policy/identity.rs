//! Whom a policy applies to, at which priority, and when.

use std::ops::RangeInclusive;

use crate::model::{Effect, Moment, Path, PolicySpec};
use crate::pattern::is_wildcard;
use crate::rules::{Check, Rule};
use crate::text::Quoted;
use crate::visibility::EVERYONE;

/// The most users, groups and service accounts in one policy. Every stored policy is kept in memory.
const MAX_SUBJECTS: usize = 10_000;
pub(super) const SUBJECTS: Path<'static> = IDENTITY.field("subjects");
pub(super) const IDENTITY: Path<'static> = Path::SPEC.field("identity");
/// What ClusterPulse's CRD accepts.
const PRIORITIES: RangeInclusive<i64> = 1..=10_000;

const BROAD_GROUPS: [&str; 3] = [EVERYONE, "system:unauthenticated", "system:serviceaccounts"];
const VALIDITY: Path<'static> = Path::SPEC.field("lifecycle").field("validity");

pub(super) fn check(policy: &PolicySpec, check: &mut Check<'_>) {
    let priority = policy.identity.priority;
    if !PRIORITIES.contains(&priority) {
        let message =
            format_args!("{priority} is out of range; use {} to {}", PRIORITIES.start(), PRIORITIES.end());
        check.report(Rule::InvalidValue, IDENTITY.field("priority"), message);
    }
    check_subjects(policy, check);
    check_validity(policy, check);
}

fn check_subjects(policy: &PolicySpec, check: &mut Check<'_>) {
    let subjects = &policy.identity.subjects;
    let count = subjects.count();
    if count == 0 {
        check.report(Rule::NoSubjects, SUBJECTS, "names nobody; add users, groups or serviceAccounts");
    } else if count > MAX_SUBJECTS {
        let message = format_args!(
            "has {count} subjects, and the limit is {MAX_SUBJECTS}; name a group instead of its members"
        );
        check.report(Rule::LimitExceeded, SUBJECTS, message);
    }
    for (list, names) in [("users", &subjects.users), ("groups", &subjects.groups)] {
        for (index, name) in names.iter().enumerate() {
            let path = SUBJECTS.entry(list, index);
            check_name(path, name, policy, check);
            if policy.is(Effect::Allow) && BROAD_GROUPS.contains(&name.as_str()) {
                let message =
                    format_args!("{} stands for nearly everyone; name a narrower group", Quoted(name));
                check.report(Rule::BroadSubject, path, message).about(name);
            } else if policy.is(Effect::Deny) && name == EVERYONE {
                let message = "ClusterPulse takes groups only from OpenShift's Group objects, so nobody is in this group \
                               and it blocks nobody; list the groups to block";
                check.report(Rule::UnenforcedSetting, path, message);
            }
        }
    }
    for (index, account) in subjects.service_accounts.iter().enumerate() {
        let path = SUBJECTS.entry("serviceAccounts", index);
        check_name(path.field("name"), &account.name, policy, check);
        check_wildcard(path.field("namespace"), &account.namespace, policy, check);
    }
}

fn check_name(path: Path<'_>, name: &str, policy: &PolicySpec, check: &mut Check<'_>) {
    if name.trim().is_empty() {
        check.report(Rule::InvalidValue, path, "is empty; give a name or remove the entry");
    }
    check_wildcard(path, name, policy, check);
}

fn check_wildcard(path: Path<'_>, name: &str, policy: &PolicySpec, check: &mut Check<'_>) {
    if is_wildcard(name) {
        let rule = if policy.is(Effect::Deny) { Rule::IneffectiveDeny } else { Rule::MisleadingPattern };
        let message = format_args!(
            "subjects are compared exactly, so the wildcard in {} matches nobody; list each name",
            Quoted(name)
        );
        check.report(rule, path, message).about(name);
    }
}

fn check_validity(policy: &PolicySpec, check: &mut Check<'_>) {
    let validity = policy.validity();
    for (field, text) in [("notBefore", &validity.not_before), ("notAfter", &validity.not_after)] {
        if !text.is_empty() && Moment::parse(text).is_none() {
            let message = format_args!(
                "{} is not an RFC 3339 time, so ClusterPulse would ignore the policy; write it like \"2030-01-31T00:00:00Z\"",
                Quoted(text)
            );
            check.report(Rule::InvalidValidity, VALIDITY.field(field), message).about(text);
        }
    }
    let path = VALIDITY.field("notAfter");
    if validity.window().is_some_and(|(start, end)| start >= end) {
        let message = "is not after notBefore, so the policy never applies; correct one of the two";
        check.report(Rule::InvalidValidity, path, message);
    } else if Moment::parse(&validity.not_after).is_some_and(|end| end < check.now) {
        let message = format_args!("{} has passed; extend or delete the policy", Quoted(&validity.not_after));
        check.report(Rule::ExpiredPolicy, path, message);
    }
}

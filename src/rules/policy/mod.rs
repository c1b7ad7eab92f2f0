//! The rules for a MonitorAccessPolicy.
//!
//! They go by what ClusterPulse enforces, which [`crate::visibility`] knows. A policy that shows more than it says
//! is denied. One that shows less gets a warning.

mod conflicts;
mod entries;
mod filters;
mod identity;
mod overridden;
mod selectors;
mod sources;
mod types;
mod updates;

use self::sources::MetricSources;
use self::updates::Update;
use super::{Check, Comparison, Fault, Judged, Rule, Severity, Write, access_ban};
use crate::budget::Budget;
use crate::defaults::{self, BuiltInLabels, Rewrite};
use crate::model::{Effect, Path, Policy, PolicySpec, Registration, SourceSpec};
use crate::pattern::{Solver, Undecided};
use crate::text::{Listed, Quoted};
use crate::visibility::Claim;
use crate::visibility::gain::{self, Cause};

const DEFAULT: Path<'static> = PolicySpec::CLUSTERS_PATH.field("default");
const RULES: Path<'static> = PolicySpec::CLUSTERS_PATH.field("rules");

/// What the rules on the parts of one policy share.
struct Context<'a> {
    policy: &'a Policy,
    sources: MetricSources<'a>,
    /// It has a budget of its own. A question that it cannot answer becomes a fault of the rule that asked, so
    /// that an update can still keep or remove that fault.
    solver: Solver<'a>,
}

impl Context<'_> {
    fn run(policy: &Policy, check: &mut Check<'_>, parts: &[fn(&Context<'_>, &mut Check<'_>)]) {
        check.budget.aside(Budget::REVIEW, |budget| {
            let context = Context {
                policy,
                sources: MetricSources::of(policy, check.catalog),
                solver: Solver::new(budget),
            };
            parts.iter().for_each(|part| part(&context, check));
        });
    }

    fn is_deny(&self) -> bool {
        self.policy.spec.is(Effect::Deny)
    }

    /// A Deny never uses its filters, so a fault in one of them harms nobody.
    fn severity_of_filters(&self) -> Severity {
        if self.is_deny() { Severity::Harmless } else { Severity::Usual }
    }
}

impl Judged for PolicySpec {
    const REGISTRATION: Registration = Registration { is_mutated: true, ..Registration::USUAL };
    const DEFAULT_LABELS: Option<BuiltInLabels> = Some(defaults::policy_labels);
    const REWRITES: Option<fn(&Self) -> Vec<Rewrite<'_>>> =
        Some(|policy| defaults::rewrites(policy).collect());

    fn check(policy: &Policy, check: &mut Check<'_>) {
        let spec = &policy.spec;
        identity::check(spec, check);
        check.require_known(
            Rule::InvalidValue,
            Path::SPEC.field("access").field("effect"),
            "effect",
            &spec.access.effect,
        );
        check.require_known(Rule::InvalidValue, DEFAULT, "default", spec.cluster_default());
        defaults::rewrites(spec).for_each(|rewrite| report_rewrite(&rewrite, check));
        check_effect(spec, check);
        Context::run(policy, check, &[selectors::check, types::check, overridden::check]);
        conflicts::check(policy, check);
    }

    fn check_as_dependent(policy: &Policy, check: &mut Check<'_>) {
        Context::run(policy, check, &[types::check]);
        access_ban::check_stored(policy, check);
    }

    fn check_write(write: &Write<'_, Self>, check: &mut Check<'_>) {
        access_ban::check_write(write, check);
    }

    fn check_stored(policy: &Policy, check: &mut Check<'_>) {
        access_ban::check_stored(policy, check);
    }

    fn tolerance<'a>(
        comparison: Comparison<'a, Self>,
        stored: Vec<Fault>,
    ) -> impl FnMut(&Fault, bool) -> bool + 'a {
        let mut update = Update::new(comparison, stored);
        move |fault: &Fault, was_stored| update.tolerates(fault, was_stored)
    }
}

/// Reports the settings that do not work with the policy's effect.
fn check_effect(policy: &PolicySpec, check: &mut Check<'_>) {
    if policy.is(Effect::Allow) {
        for (index, _) in
            policy.rules().iter().enumerate().filter(|(_, rule)| rule.permissions.view == Some(false))
        {
            let message = "ClusterPulse 1.0 never checks view: false, so these clusters stay visible; leave them out of the \
                           selector, or write a Deny";
            check.report(
                Rule::IneffectiveFilter,
                RULES.item(index).field("permissions").field("view"),
                message,
            );
        }
    } else if policy.is(Effect::Deny) {
        check_deny(policy, check);
    }
}

fn check_deny(policy: &PolicySpec, check: &mut Check<'_>) {
    if policy.rules().is_empty() {
        let message = "is empty, so this Deny blocks no cluster; add a rule, with matchPattern: \".*\" for all clusters";
        check.report(Rule::IneffectiveDeny, RULES, message);
    }
    if policy.has_default_allow() {
        let message = "\"allow\" in a Deny neither opens nor blocks the other clusters, but empties their lists of nodes, \
                       namespaces, operators, alerts and events; write default: none";
        check.report(Rule::UnenforcedSetting, DEFAULT, message);
    }
}

/// Returns true if `claim` shows something of a type that `than` hides.
fn shows_more(
    claim: Claim<'_>,
    than: Claim<'_>,
    (type_name, source): (&str, Option<&SourceSpec>),
    solver: &Solver<'_>,
) -> Result<bool, Undecided> {
    if claim.shown() == than.shown() {
        return Ok(false);
    }
    match gain::shows_more(claim, than, type_name, source, solver) {
        // ClusterPulse does not load such a policy, and `invalid-pattern` reports that.
        Err(Cause::InvalidFilter(_)) => Ok(false),
        answer => answer.map_err(|_| Undecided),
    }
}

/// Reports a spelling of the vendor's guide that ClusterPulse itself refuses.
pub(crate) fn report_rewrite(rewrite: &Rewrite<'_>, check: &mut Check<'_>) {
    match rewrite {
        Rewrite::ClusterDefault { written, meant } => {
            let message = format_args!(
                "ClusterPulse refuses \"{written}\", which is taken as \"{meant}\"; write default: {meant}"
            );
            check.report(Rule::LegacySpelling, DEFAULT, message);
        }
        Rewrite::BareLabels { rule, labels } => {
            let pairs = labels.iter().map(|(key, value)| format!("{}: {}", Quoted(key), Quoted(value)));
            let message = format_args!(
                "ClusterPulse's own CRD refuses bare labels, which are taken as matchLabels; write selector: {{matchLabels: {{{}}}}}",
                Listed::first(8, pairs)
            );
            check.report(Rule::LegacySpelling, RULES.item(*rule).field("selector"), message);
        }
    }
}

//! `forbiddenAccess`: what a site does not want some people to see.

mod config;

use std::cell::Cell;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use jiff::Timestamp;

pub(crate) use self::config::AccessBan;
use super::{Check, Lookup, Rule, Write};
use crate::catalog::Catalog;
use crate::catalog::Table;
use crate::model::{Effect, FieldPath, Kind, Path, Policy, PolicySpec};
use crate::pattern::{Language, Solver};
use crate::text::{Listed, Quoted};
use crate::visibility::Topic;
use crate::visibility::gain::{Banned, Cause, Gain, exposure};

/// How many subjects of a ban a message names.
const NAMED_SUBJECTS: usize = 5;

/// Reports a write after which a banned subject sees more. It may be an Allow that shows more, or a Deny that
/// hides less.
pub(super) fn check_write(write: &Write<'_, PolicySpec>, check: &mut Check<'_>) {
    if !check.settings.forbidden_access.is_empty() {
        check_change(write.old(), write.new, check);
    }
}

/// Reports a stored Allow through which a banned subject sees something. This finds the deletion of a Deny, which
/// the webhook is never asked about.
pub(super) fn check_stored(policy: &Policy, check: &mut Check<'_>) {
    if !check.settings.forbidden_access.is_empty() {
        check_change(None, Some(policy), check);
    }
}

fn check_change(old: Option<&Policy>, new: Option<&Policy>, check: &mut Check<'_>) {
    check.aside(Rule::ForbiddenAccess, Path::SPEC, |check| {
        let solver = Solver::new(check.budget);
        for ban in &check.settings.forbidden_access {
            check_ban(ban, (old, new), &solver, check);
        }
    });
}

fn check_ban(
    ban: &AccessBan,
    (old, new): (Option<&Policy>, Option<&Policy>),
    solver: &Solver<'_>,
    check: &mut Check<'_>,
) {
    let Some(policy) = new.or(old) else { return };
    let (namespace, catalog) = (policy.metadata.namespace.as_str(), check.catalog);
    let custom_types =
        || ban.banned().types.iter().filter(|name| matches!(Topic::of_type(name), Topic::Custom(_)));
    let sources = catalog.metric_sources().into_iter().cartesian_product(custom_types());
    let sources = Vec::from_iter(sources.flat_map(|(table, name)| table.defining(namespace, name)));

    let has_read_others = Cell::new(false);
    let others = |clusters: &Language| {
        has_read_others.set(true);
        let bans_built_in = custom_types().count() < ban.banned().types.len();
        catalog
            .policies()
            .map(|table| others_near(policy, clusters, bans_built_in, table))
            .unwrap_or_default()
    };
    let found = match check.now.timestamp() {
        Some(now) if is_shielded(ban, (old, new), catalog, &has_read_others, now, solver) => Ok(None),
        Some(now) => exposure((old, new), others, &sources, ban.banned(), now, solver),
        None => Err(Cause::WorkLimit),
    };

    let policies = Lookup::in_namespace(Kind::MonitorAccessPolicy, namespace);
    let sources = custom_types().next().map(|_| Lookup::in_namespace(Kind::MetricSource, namespace));
    let was_deny = old.is_some_and(|old| old.spec.is(Effect::Deny));
    match found {
        Ok(Some(gain)) => {
            let is_own = gain.policy == policy.name();
            let path = if is_own { gain.path.clone() } else { FieldPath::from(Path::SPEC) };
            let is_uncovered = was_deny && !new.is_some_and(|new| new.spec.is(Effect::Allow));
            let message = Breach { ban, gain: &gain, is_own, is_uncovered };
            let basis = sources.into_iter().chain([policies]);
            check
                .report(Rule::ForbiddenAccess, path, message)
                .about(&ban.reason)
                .anywhere()
                .resting_on(basis);
        }
        Err(cause) => {
            let message = format_args!(
                "may show what forbiddenAccess bans (reason: {}), and that cannot be ruled out, because {cause}; \
                 use simpler patterns and filters",
                Quoted(&ban.reason)
            );
            check
                .report(Rule::ForbiddenAccess, Path::SPEC, message)
                .about(&ban.reason)
                .anywhere()
                .resting_on([policies]);
        }
        Ok(None) if has_read_others.get() => {
            // An Allow that was written a moment ago may have been admitted because of this Deny.
            if was_deny {
                check.must_confirm(Rule::ForbiddenAccess, policies);
            } else {
                check.relies_on(Rule::ForbiddenAccess, policies);
            }
            sources.into_iter().for_each(|sources| check.relies_on(Rule::ForbiddenAccess, sources));
        }
        Ok(None) => {}
    }
}

/// The other policies of the namespace that may be about one of `clusters`.
fn others_near<'a>(
    policy: &Policy,
    clusters: &Language,
    bans_built_in: bool,
    table: &'a Table<PolicySpec>,
) -> Vec<&'a Policy> {
    // `default: allow` shows or hides the built-in types of the clusters that a policy does not select.
    let by_default = bans_built_in.then(|| table.with_default()).into_iter().flatten();
    let namespace = &policy.metadata.namespace;
    let is_other = |other: &&Policy| other.metadata.namespace == namespace && other.name() != policy.name();
    table.selecting(clusters).chain(by_default).filter(is_other).collect()
}

/// Recognizes the usual case without reading the other Allows, of which there can be thousands: on every banned
/// cluster that `new` selects, a Deny for the banned subjects stands above all the Allows.
fn is_shielded(
    ban: &AccessBan,
    (old, new): (Option<&Policy>, Option<&Policy>),
    catalog: &Catalog,
    has_read_others: &Cell<bool>,
    now: Timestamp,
    solver: &Solver<'_>,
) -> bool {
    let (Some(new), Some(table)) = (new, catalog.policies()) else { return false };
    let is_plain_allow = |policy: &Policy| policy.spec.is(Effect::Allow) && !policy.spec.has_default_allow();
    if !is_plain_allow(new) || !old.is_none_or(is_plain_allow) {
        return false;
    }
    let namespace = &new.metadata.namespace;
    let above = table.highest_priority(namespace, Effect::Allow).map_or(i64::MIN, |it| it.saturating_add(1));
    let denies = |_: &Language| {
        has_read_others.set(true);
        let naming = ban
            .banned()
            .subjects
            .iter()
            .flat_map(|it| table.naming_within(namespace, Effect::Deny, it, above..=i64::MAX));
        Vec::from_iter(naming.filter(|deny| deny.name() != new.name()))
    };
    matches!(
        exposure((None, Some(new)), denies, &[], Banned { types: &[], ..ban.banned() }, now, solver),
        Ok(None)
    )
}

/// The message for a banned request that is visible.
struct Breach<'a> {
    ban: &'a AccessBan,
    gain: &'a Gain,
    /// Whether the judged policy is the one that shows it.
    is_own: bool,
    /// Whether the judged policy is a Deny that hid it until now.
    is_uncovered: bool,
}

impl Display for Breach<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Gain { target, policy, example, .. } = self.gain;
        if self.is_uncovered {
            write!(out, "no longer hides enough, so the Allow {} shows {target}", Quoted(policy))?;
        } else if self.is_own {
            write!(out, "shows {target}")?;
        } else {
            write!(out, "opens a cluster on which the Allow {} then shows {target}", Quoted(policy))?;
        }
        write!(out, ", for example to {example}. ")?;
        write!(out, "forbiddenAccess bans that (reason: {}). ", Quoted(&self.ban.reason))?;
        let subjects = Listed::first(NAMED_SUBJECTS, self.ban.banned().subjects);
        let first_step = if self.is_uncovered { "keep" } else { "add" };
        write!(
            out,
            "To fix it, {first_step} a Deny for {subjects} on these clusters, with a priority above the Allows"
        )?;
        example.at.map_or(Ok(()), |_| out.write_str(" and no end date"))
    }
}

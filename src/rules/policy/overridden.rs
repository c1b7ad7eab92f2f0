//! A restriction that does not apply, because another rule of the same policy decides in its place and shows more.

use super::{Context, RULES, shows_more};
use crate::model::{BuiltInType, ClusterRule, Effect, TypeAccess};
use crate::pattern::{Undecided, Universe};
use crate::rules::{Check, Rule};
use crate::text::Quoted;
use crate::visibility::{Claim, Region, Regions, Topic};

pub(super) fn check(context: &Context<'_>, check: &mut Check<'_>) {
    let spec = &context.policy.spec;
    if !spec.is(Effect::Allow) || spec.rules().len() < 2 || !check.runs(Rule::IneffectiveFilter) {
        return;
    }
    let regions = Regions::of(context.policy, &context.solver);
    for (position, rule) in spec.rules().iter().enumerate() {
        let is_applied =
            |entry: &TypeAccess| Topic::of_type(&entry.name) != Topic::BuiltIn(BuiltInType::Pods);
        for (index, entry) in
            rule.resources.types.iter().enumerate().filter(|(_, it)| it.restricts() && is_applied(it))
        {
            let restriction =
                Claim { policy: context.policy, rule: Some(position), entry: Some((index, entry)) };
            let found = regions
                .as_ref()
                .map_err(|_| Undecided)
                .and_then(|it| overriding(it, rule, restriction, context));
            let type_name = Quoted(&entry.name);
            let message = match found {
                Ok(None) => continue,
                Ok(Some((other, cluster))) if other < position => format!(
                    "this restriction never applies, because earlier rules select all of its clusters; on {}, rules[{other}] \
                     decides and shows more of {type_name}; move this rule above that one",
                    Quoted(&cluster)
                ),
                Ok(Some((other, cluster))) => format!(
                    "ClusterPulse skips visibility: none for a custom type, so rules[{other}] still shows {type_name} on {}; \
                     leave those clusters out of that rule",
                    Quoted(&cluster)
                ),
                Err(Undecided) => {
                    "the rules are too complex to check that this restriction applies; use fewer or simpler patterns".to_owned()
                }
            };
            let path = RULES.item(position);
            check.report(Rule::IneffectiveFilter, path.entry("resources", index), message).about(&entry.name);
        }
    }
}

/// The position of a rule that decides in the place of `restriction` and shows more, and a cluster on which it does.
fn overriding(
    regions: &Regions<'_>,
    rule: &ClusterRule,
    restriction: Claim<'_>,
    context: &Context<'_>,
) -> Result<Option<(usize, String)>, Undecided> {
    let (solver, clusters) = (&context.solver, rule.selector.clusters());
    let (Some(position), Some((_, entry))) = (restriction.rule, restriction.entry) else { return Ok(None) };
    let topic = Topic::of_type(&entry.name);
    // Exceptions before a general restriction are the right layout. So earlier rules count only if they leave nothing.
    let earlier = regions.claimed_before(position, clusters, topic, solver)?;
    let is_covered = !earlier.is_empty()
        && solver.outside_all(Universe::Subdomain, clusters, earlier.into_iter())?.is_none();
    if !is_covered && !entry.passes_on() {
        return Ok(None);
    }
    let is_rival = |other: &usize| if is_covered { *other < position } else { *other > position };
    let source = context.sources.defining(&entry.name).next();
    for Region { claim, example, .. } in regions.within(clusters, topic, solver)? {
        if let Some(claim) = claim
            && let Some(other) = claim.rule.filter(is_rival)
            && shows_more(claim, restriction, (&entry.name, source), solver)?
        {
            return Ok(Some((other, example)));
        }
    }
    Ok(None)
}

//! What an unprivileged requester may not do to a FunctionResource.
//!
//! They must hold what it holds before the write, and not only what they add. Otherwise they could swap its content
//! for something harmless, refer to it, and wait for Helm or an administrator to restore it.

use super::referring_roles;
use crate::model::{FunctionResource, Kind, Path};
use crate::rbac::Resolution;
use crate::rules::{Check, Lookup, Requester, Rule};
use crate::text::Quoted;

const RULE: Rule = Rule::PrivilegeEscalation;

pub(super) fn check(
    old: Option<&FunctionResource>,
    new: Option<&FunctionResource>,
    requester: &Requester<'_>,
    check: &mut Check<'_>,
) {
    let budget = check.budget;
    let [before, after] =
        [old, new].map(|it| it.map(|it| Resolution::of_function(it, budget)).unwrap_or_default());
    requester.report_added(&requester.missing(&before, &after, budget, drop), check);
    let Some(old) = old else { return };

    let mut lacking = requester.missing(&Resolution::default(), &before, budget, drop);
    if !old.is_well_formed() {
        lacking.clear();
        requester.refuse(
            RULE,
            Path::SPEC,
            "change or delete a FunctionResource that cannot be read in full",
            check,
        );
    }
    let fix = "only someone who holds all of it may change or delete it";
    requester.report_missing(&lacking, "what this FunctionResource holds now", fix, check);

    if new.is_none() {
        check.must_confirm(RULE, Lookup::all(Kind::RoleTemplate));
        if let Some(role) = referring_roles(old, check).first() {
            let deed = format_args!("delete a FunctionResource that the role {} refers to", Quoted(role));
            requester
                .refuse(RULE, Path::NAME, deed, check)
                .resting_on([Lookup::named(Kind::RoleTemplate, role)]);
        }
    }
}

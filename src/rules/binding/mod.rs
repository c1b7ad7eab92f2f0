//! The rules for a UserBinding.

mod delegation;
mod gain;
mod rights;

use super::{Check, Comparison, Fault, Judged, Lookup, Rule, Write};
use crate::model::{
    Choice, Kind, Level, Path, ReadLabels, Registration, RoleTemplate, UserBinding, UserBindingSpec, labels,
    user_hash,
};
use crate::text::Quoted;

const ROLE_LABEL: Path<'_> = Path::LABELS.field(labels::ROLE_NAME);
const ROLE_REF: Path<'_> = Path::SPEC.field("roleRef");

impl Judged for UserBindingSpec {
    const REGISTRATION: Registration = Registration {
        labels: ReadLabels::Only(&labels::OF_BINDING),
        annotations: &[labels::USER],
        ..Registration::USUAL
    };

    fn check(binding: &UserBinding, check: &mut Check<'_>) {
        check_validity(binding, check);
        check_user_hash(binding, check);
        let mut role_level = None;
        for name in binding.roles() {
            let role = find_role(binding, name, check);
            role_level =
                role_level.or(role.and_then(|role| check.settings.level_of(&role.metadata).parse().ok()));
        }
        check_levels(binding, role_level, check);
    }

    fn check_write(write: &Write<'_, Self>, check: &mut Check<'_>) {
        if let Some(new) = write.new.filter(|_| check.runs(Rule::PrivilegeEscalation))
            && let Some(requester) = write.unprivileged_requester()
        {
            // An invalid binding may have bound nothing, so the update that fixes it adds everything.
            let old = write.old().filter(|old| old.is_in_force() || !new.is_in_force());
            rights::check(old, new, requester, check);
        }
    }

    fn tolerance<'a>(
        comparison: Comparison<'a, Self>,
        _: Vec<Fault>,
    ) -> impl FnMut(&Fault, bool) -> bool + 'a {
        let Comparison { old, new, budget, .. } = comparison;
        let adds_something = new.roles().any(|role| gain::adds(old, new, role, None, budget));
        move |_: &Fault, was_stored| was_stored && !adds_something
    }
}

/// The field in which `binding` names `role`.
fn role_path(binding: &UserBinding, role: &str) -> Path<'static> {
    if binding.spec.role == role { ROLE_REF } else { ROLE_LABEL }
}

/// The label and the field that can give the level, each with its value.
fn written_levels(binding: &UserBinding) -> impl Iterator<Item = (Path<'static>, Choice<Level>)> {
    const LEVEL_LABEL: Path<'_> = Path::LABELS.field(labels::ROLE_LEVEL);
    const SCOPE: Path<'_> = Path::SPEC.field("scope");
    let paths = binding.given_label(labels::ROLE_LEVEL).map(|_| LEVEL_LABEL).into_iter().chain([SCOPE]);
    paths.zip(binding.levels())
}

fn check_validity(binding: &UserBinding, check: &mut Check<'_>) {
    const RULE: Rule = Rule::InvalidUserBinding;
    let mut roles = binding.roles();
    match (roles.next(), roles.next()) {
        (None, _) => {
            let message = format_args!("names no role; set the label {} or spec.roleRef", labels::ROLE_NAME);
            check.report(RULE, ROLE_LABEL, message);
        }
        (Some(labelled), Some(in_spec)) => {
            let message = format_args!(
                "names the role {}, but the label {} names {}; make the two agree",
                Quoted(in_spec),
                labels::ROLE_NAME,
                Quoted(labelled)
            );
            check.report(RULE, ROLE_REF, message).about(labelled).about(in_spec);
        }
        (Some(_), None) => {}
    }
    written_levels(binding).for_each(|(path, level)| check.require_known(RULE, path, "level", &level));
    for (index, subject) in binding.spec.subjects.iter().enumerate() {
        check.require_known(
            RULE,
            Path::SPEC.entry("subjects", index).field("kind"),
            "subject kind",
            &subject.kind,
        );
    }
    if binding.subjects().next().is_none()
        && binding.spec.subjects.iter().all(|subject| subject.name.is_empty())
    {
        let message = format_args!(
            "names nobody; set the annotation {}, the label {} or spec.subjects",
            labels::USER,
            labels::GROUP
        );
        check.report(RULE, Path::SPEC.field("subjects"), message);
    }
}

fn check_user_hash(binding: &UserBinding, check: &mut Check<'_>) {
    let user = &binding.metadata.annotations.user;
    let Some(written) = binding.given_label(labels::USER).filter(|_| !user.is_empty()) else { return };
    let expected = user_hash(user);
    if written != expected {
        let message = format_args!(
            "is not the MD5 of the user {} in the annotation; write \"{expected}\"",
            Quoted(user)
        );
        check.report(Rule::InconsistentBinding, Path::LABELS.field(labels::USER), message);
    }
}

fn find_role<'c>(binding: &UserBinding, name: &str, check: &mut Check<'c>) -> Option<&'c RoleTemplate> {
    let (roles, lookup) = (check.catalog.roles()?, role_lookup(name));
    for rule in [Rule::UnknownReference, Rule::InconsistentBinding] {
        lookup.iter().for_each(|lookup| check.relies_on(rule, lookup.clone()));
    }
    let role = roles.get(name);
    if role.is_none() {
        let advice =
            check.suggest(Rule::UnknownReference, roles.names(), name).or("create it or name another role");
        let message = format_args!("no RoleTemplate is named {}{advice}", Quoted(name));
        check
            .report(Rule::UnknownReference, role_path(binding, name), message)
            .about(name)
            .resting_on(lookup);
    }
    role
}

/// The live read of the role `name`, if any object can have that name.
fn role_lookup(name: &str) -> Option<Lookup> {
    labels::is_object_name(name).then(|| Lookup::named(Kind::RoleTemplate, name))
}

fn check_levels(binding: &UserBinding, role_level: Option<Level>, check: &mut Check<'_>) {
    const RULE: Rule = Rule::InconsistentBinding;
    let levels = || written_levels(binding).filter_map(|(path, level)| Some((path, level.known()?)));
    let Some(level) = levels().map(|(_, level)| level).next().or(role_level) else { return };
    let (expected, whose) = role_level.map_or((level, "its label gives"), |level| (level, "the role has"));
    for (path, level) in levels().filter(|(_, level)| *level != expected) {
        let (level, expected) = (<&str>::from(level), <&str>::from(expected));
        let message =
            format_args!("is \"{level}\", but {whose} the level \"{expected}\"; make the two agree");
        check.report(RULE, path, message).resting_on(binding.roles().filter_map(role_lookup));
    }

    let places = binding.places_as_read();
    let needs = [
        ("cluster", labels::CLUSTER, Level::Cluster, places.iter().any(|place| place.cluster.is_none())),
        ("project", labels::PROJECT, Level::Project, places.iter().any(|place| place.project.is_none())),
        (
            "namespace",
            labels::NAMESPACE,
            Level::Namespace,
            places.iter().any(|place| place.namespace.is_none()),
        ),
    ];
    for (part, label, needed_at, is_missing) in needs {
        if is_missing && (level == needed_at || level == Level::Namespace) {
            let level = <&str>::from(level);
            let message = format_args!(
                "is missing, although the level \"{level}\" needs a {part}, so the role may be given in every \
                 {part}; name one"
            );
            check.report(RULE, Path::LABELS.field(label), message);
        }
    }
}

//! A ClusterRole is judged only by what it does to the custom roles that select it.

use super::{Check, Comparison, Fault, Judged, Write, role};
use crate::model::{ClusterRole, ClusterRoleBody, JudgedKind, Metadata, ReadLabels, Registration};
use crate::rbac::{self, Permissions};
use crate::text::Text;

impl Judged for ClusterRoleBody {
    const REGISTRATION: Registration = Registration {
        // rolegate being down must never block Kubernetes' own RBAC.
        fails_open: true,
        content: &["rules", "aggregationRule"],
        labels: ReadLabels::All,
        ..Registration::USUAL
    };
    const DEPENDENT_KIND: Option<JudgedKind> = Some(JudgedKind::RoleTemplate);

    fn check(_: &ClusterRole, _: &mut Check<'_>) {}

    fn tolerance<'a>(_: Comparison<'a, Self>, _: Vec<Fault>) -> impl FnMut(&Fault, bool) -> bool + 'a {
        |_: &Fault, was_stored| was_stored
    }

    fn dependents(write: &Write<'_, Self>, check: &mut Check<'_>) -> Vec<Text> {
        let same_labels =
            |old: &&ClusterRole| write.new.is_some_and(|new| old.metadata.labels == new.metadata.labels);
        let unmoved = write.old().filter(same_labels);
        role::rely_on_roles(rules_of(unmoved), rules_of(write.new), check);
        let versions = write.versions().skip(usize::from(unmoved.is_some()));
        let selecting =
            versions.flat_map(|it| rbac::selecting_roles(&it.metadata, check.catalog, check.budget));
        role::custom_names(selecting, check.settings)
    }

    fn ships_with_platform(role: &Metadata) -> bool {
        Self::is_offered(role)
    }
}

fn rules_of(role: Option<&ClusterRole>) -> impl Iterator<Item = Permissions<'_>> + Clone {
    role.into_iter().flat_map(|role| &role.spec.rules).map(Permissions::from)
}

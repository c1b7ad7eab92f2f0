//! The label by which a migrated role selects the ClusterRoles that were made for it.

use compact_str::format_compact;

use crate::model::{LabelSelector, Operator, labels, user_hash};
use crate::rbac::terms;
use crate::text::Text;

/// On a ClusterRole: the RoleTemplate that it was made for.
pub(super) const OWN_LABEL: &str = "rolegate/role";

/// How much of a long name is kept. A dash and a hash of 32 characters follow it.
const KEPT_OF_LONG_NAME: usize = labels::MAX_VALUE_LENGTH - 33;

/// The value of [`OWN_LABEL`] for the role `name`. It is the name itself, unless that is too long for a label.
pub(super) fn own_value(name: &str) -> Text {
    if name.len() <= labels::MAX_VALUE_LENGTH {
        return name.into();
    }
    let start = format_compact!("{name:.KEPT_OF_LONG_NAME$}");
    format_compact!("{}-{}", start.trim_end_matches(['.', '-']), user_hash(name))
}

/// Returns true if `selector` matches only ClusterRoles that were labelled for the role `name`.
pub(in crate::preview) fn requires_own_label(selector: &LabelSelector, name: &str) -> bool {
    terms(selector).any(|term| {
        term.key == OWN_LABEL && term.operator == Operator::In && term.values == [own_value(name)]
    })
}

//! ACP's UserBinding.

use super::record::record;
use super::{Object, labels};
use crate::text::Text;

/// A UserBinding.
pub type UserBinding = Object<UserBindingSpec>;

/// The part of a UserBinding that rules read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserBindingSpec {
    role: Text,
}

record!(open UserBindingSpec { "roleRef" => role });

impl UserBinding {
    /// The RoleTemplates that it names, in `spec.roleRef` or in a label.
    pub fn roles(&self) -> impl Iterator<Item = &str> {
        let named = [Some(self.spec.role.as_str()), self.metadata.label(labels::ROLE_NAME)];
        named.into_iter().flatten().filter(|name| !name.is_empty())
    }
}

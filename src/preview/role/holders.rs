//! The people whom a role is bound to, and where.

use serde::Serialize;

use super::ScopeFields;
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{BindingPlace, BindingSubject, Principal};
use crate::preview::{Unanswerable, spend};
use crate::text::Text;

/// The cost of each holder. It is far above the time that one takes, so that the budget bounds their memory too.
const HOLDER_COST: usize = 1000;

/// One subject of one binding, in one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Holder {
    /// What the name is of.
    pub kind: HolderKind,
    /// The subject's name.
    pub name: Text,
    /// The cluster, project and namespace that the binding is limited to. A missing part limits nothing.
    pub place: ScopeFields,
    /// The binding's kind.
    pub binding_kind: BindingKind,
    /// The binding's name.
    pub binding: Text,
}

/// The kinds of subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum HolderKind {
    /// A user.
    User,
    /// A user of whose name only the MD5 is known.
    HashedUser,
    /// A group.
    Group,
    /// A service account that a UserBinding names.
    ServiceAccount,
}

impl HolderKind {
    /// The words that stand before the subject's name.
    pub fn noun(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::HashedUser => "user with the MD5",
            Self::Group => "group",
            Self::ServiceAccount => "service account",
        }
    }
}

/// The kinds of object that give a role to a subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
pub enum BindingKind {
    /// It gives a RoleTemplate.
    UserBinding,
    /// It gives a ClusterRole in the whole cluster.
    ClusterRoleBinding,
    /// It gives a ClusterRole in one namespace.
    RoleBinding,
}

impl Holder {
    pub(in crate::preview) fn of_user_binding(
        binding: &str,
        subject: BindingSubject,
        place: BindingPlace,
        budget: &Budget,
    ) -> Result<Self, Unanswerable> {
        spend(budget, HOLDER_COST)?;
        let (kind, name) = match subject {
            BindingSubject::User(name) => (HolderKind::User, name),
            BindingSubject::HashedUser(hash) => (HolderKind::HashedUser, hash),
            BindingSubject::Group(name) => (HolderKind::Group, name),
            BindingSubject::ServiceAccount(name) => (HolderKind::ServiceAccount, name),
        };
        let place = place.parts().into_iter().filter_map(|(part, name)| Some((part, name?.into()))).collect();
        Ok(Self {
            kind,
            name: name.into(),
            place,
            binding_kind: BindingKind::UserBinding,
            binding: binding.into(),
        })
    }

    /// A subject of a RoleBinding in `namespace`, or of a ClusterRoleBinding if there is no namespace.
    pub(crate) fn of_rbac_binding(binding: &str, principal: Principal, namespace: Option<&str>) -> Self {
        let (kind, name) = match principal {
            Principal::User(name) => (HolderKind::User, name),
            Principal::Group(name) => (HolderKind::Group, name),
        };
        Self {
            kind,
            name,
            place: namespace.map(|name| ("namespace", name.into())).into_iter().collect(),
            binding_kind: namespace.map_or(BindingKind::ClusterRoleBinding, |_| BindingKind::RoleBinding),
            binding: binding.into(),
        }
    }
}

/// Everyone whom a UserBinding gives the RoleTemplate `role` to, sorted. `level` is that role's level.
pub(in crate::preview) fn holders(
    role: &str,
    level: &str,
    catalog: &Catalog,
    budget: &Budget,
) -> Result<Vec<Holder>, Unanswerable> {
    let mut holders = Vec::new();
    for binding in catalog.user_bindings().into_iter().flat_map(|all| all.of_role(role)) {
        let places = binding.places(level.parse().ok());
        for subject in binding.subjects() {
            for place in &places {
                holders.push(Holder::of_user_binding(binding.name(), subject, *place, budget)?);
            }
        }
    }
    holders.sort_unstable();
    holders.dedup();
    Ok(holders)
}

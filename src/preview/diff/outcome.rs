//! What a comparison finds. The field names are the keys of the JSON output.

use std::fmt::Display;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::model::{FieldPath, Kind, ObjectRef};
use crate::preview::role::{Holder, Section};
use crate::text::Text;
use crate::visibility::gain::Target;

/// Everything that a change gives and takes away.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    /// The RoleTemplates that grant something else than before.
    pub roles: Vec<RoleDiff>,
    /// The same for the ClusterRoles that are bound directly.
    pub cluster_roles: Vec<RoleDiff>,
    /// Who gets or loses a role.
    pub bindings: GainsAndLosses<BindingDiff>,
    /// What becomes visible or hidden in ClusterPulse.
    pub visibility: GainsAndLosses<VisibilityDiff>,
    /// The changes that could not be decided. Each of them counts as a gain.
    pub undecided: Vec<UndecidedChange>,
    /// Sentences about losses that could not be listed. They do not count as gains.
    pub remarks: Vec<String>,
}

impl Diff {
    /// Returns false only if it is certain that nobody gains anything.
    pub fn may_gain(&self) -> bool {
        self.roles.iter().chain(&self.cluster_roles).any(RoleDiff::may_gain)
            || !self.bindings.gained.is_empty()
            || !self.visibility.gained.is_empty()
            || !self.undecided.is_empty()
    }

    /// Adds the findings of another comparison.
    pub fn append(&mut self, other: Self) {
        self.roles.extend(other.roles);
        self.cluster_roles.extend(other.cluster_roles);
        self.bindings.gained.extend(other.bindings.gained);
        self.bindings.lost.extend(other.bindings.lost);
        self.visibility.gained.extend(other.visibility.gained);
        self.visibility.lost.extend(other.visibility.lost);
        self.undecided.extend(other.undecided);
        self.remarks.extend(other.remarks);
    }

    pub(super) fn give_up(&mut self, object: &ObjectRef, cause: impl Display) {
        self.undecided.push(UndecidedChange { object: object.to_string(), cause: cause.to_string() });
    }
}

/// What only the new state has, and what only the old state has.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GainsAndLosses<T> {
    /// What only the new state has.
    pub gained: Vec<T>,
    /// What only the old state has.
    pub lost: Vec<T>,
}

impl<T> Default for GainsAndLosses<T> {
    fn default() -> Self {
        Self { gained: Vec::new(), lost: Vec::new() }
    }
}

/// How two versions of a role differ in what they grant.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RoleDiff {
    /// The old role's name, unless the role is new.
    pub old: Option<Text>,
    /// The new role's name, unless the role is removed.
    pub new: Option<Text>,
    /// What only the new role grants.
    pub gained: Vec<Section>,
    /// What only the old role grants.
    pub lost: Vec<Section>,
    /// The changes that may grant more than the catalog can show. Each of them counts as a gain.
    pub notes: Vec<String>,
    /// Who holds the role after the change. For a removed role, it is who held it before.
    pub bound_to: Vec<Holder>,
    /// The changed file, if the changed object has several copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl RoleDiff {
    /// Returns true if the new role grants more, now or as soon as some other object is created.
    pub fn may_gain(&self) -> bool {
        !self.gained.is_empty() || !self.notes.is_empty()
    }

    /// Returns true if the role exists on both sides and means the same.
    pub(super) fn is_empty(&self) -> bool {
        self.old.is_some() && self.new.is_some() && self.lost.is_empty() && !self.may_gain()
    }
}

/// A subject who gets or loses a role in one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BindingDiff {
    /// Who, where, and through which binding.
    #[serde(flatten)]
    pub holder: Holder,
    /// RoleTemplate or ClusterRole.
    pub role_kind: Kind,
    /// The role's name.
    pub role: Text,
    /// The changed file, if the changed object has several copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// Something that ClusterPulse shows on only one side of the change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VisibilityDiff {
    /// The namespace of the policies.
    pub namespace: Text,
    /// The users who see it.
    pub users: Vec<Text>,
    /// The groups that see it. The example says if it takes a second group as well.
    pub groups: Vec<Text>,
    /// What is shown: the cluster, a type or an aggregation.
    #[serde(serialize_with = "target_fields")]
    pub target: Target,
    /// The types and aggregations that are shown together with the cluster, in words.
    pub includes: Vec<String>,
    /// The policy that shows it.
    pub policy: Text,
    /// The field of that policy that shows it.
    pub path: FieldPath,
    /// The policy that hides it on the other side. It is `None` if it is hidden there because no policy shows it.
    pub hidden_by: Option<Text>,
    /// One request that shows it, in words.
    pub example: String,
    /// The arguments with which `rolegate access` asks about that request.
    pub access_arguments: Vec<String>,
    /// The changed file, if the changed object has several copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

fn target_fields<S: Serializer>(target: &Target, serializer: S) -> Result<S::Ok, S::Error> {
    let aggregation = if let Target::Aggregation { name, .. } = target { Some(name) } else { None };
    json!({"type": target.type_name(), "aggregation": aggregation}).serialize(serializer)
}

/// A change whose effect is not known.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UndecidedChange {
    /// The object or the file, in words.
    pub object: String,
    /// Why it could not be decided.
    pub cause: String,
}

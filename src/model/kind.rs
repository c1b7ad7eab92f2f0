//! The kinds that rolegate knows.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

/// A kind that rolegate judges or looks up.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    Serialize,
    Display,
    EnumCount,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
pub enum Kind {
    /// An ACP role, which a controller compiles to ClusterRoles.
    RoleTemplate,
    /// A named set of resources that RoleTemplates refer to.
    FunctionResource,
    /// Who sees what in ClusterPulse.
    MonitorAccessPolicy,
    /// Gives a RoleTemplate to users.
    UserBinding,
    /// Defines a custom resource type of ClusterPulse.
    MetricSource,
    /// Kubernetes' own role.
    ClusterRole,
    /// Gives a ClusterRole to users.
    ClusterRoleBinding,
}

impl Kind {
    /// The name as a manifest writes it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The API group.
    pub fn group(self) -> &'static str {
        match self {
            Self::RoleTemplate | Self::FunctionResource | Self::UserBinding => "auth.alauda.io",
            Self::MonitorAccessPolicy | Self::MetricSource => "clusterpulse.io",
            Self::ClusterRole | Self::ClusterRoleBinding => "rbac.authorization.k8s.io",
        }
    }

    /// The API version that the model was written from.
    pub fn version(self) -> &'static str {
        match self {
            Self::RoleTemplate | Self::FunctionResource => "v1beta1",
            Self::MonitorAccessPolicy | Self::MetricSource => "v1alpha1",
            Self::UserBinding | Self::ClusterRole | Self::ClusterRoleBinding => "v1",
        }
    }

    /// `group/version`.
    pub fn api_version(self) -> String {
        format!("{}/{}", self.group(), self.version())
    }

    /// The resource name in URLs and RBAC rules.
    pub fn plural(self) -> &'static str {
        match self {
            Self::RoleTemplate => "roletemplates",
            Self::FunctionResource => "functionresources",
            Self::MonitorAccessPolicy => "monitoraccesspolicies",
            Self::UserBinding => "userbindings",
            Self::MetricSource => "metricsources",
            Self::ClusterRole => "clusterroles",
            Self::ClusterRoleBinding => "clusterrolebindings",
        }
    }

    /// Returns true if its objects live in a namespace.
    pub fn is_namespaced(self) -> bool {
        matches!(self, Self::MonitorAccessPolicy | Self::MetricSource)
    }
}

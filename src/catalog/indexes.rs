//! What the catalog keeps of each kind, and the lookups that it offers.

use compact_str::format_compact;

use super::{Table, id};
use crate::model::{
    BindingBody, ClusterRole, ClusterRoleBinding, ClusterRoleBody, Content, Effect, FunctionSpec,
    MetricSource, Object, Policy, PolicySpec, Principal, RoleSpec, SourceSpec, UserBinding, UserBindingSpec,
    labels,
};
use crate::text::Text;

/// The content of a kind that the catalog holds.
pub trait Indexed: Content {
    /// Whether anything reads this label of a stored object.
    fn keeps_label(_: &str) -> bool {
        false
    }

    /// The keys, besides its name, that an object is found by.
    fn index_keys(_: &Object<Self>) -> Vec<Text> {
        Vec::new()
    }
}

impl Indexed for FunctionSpec {}

impl Indexed for RoleSpec {
    fn keeps_label(key: &str) -> bool {
        [labels::LEVEL, labels::OFFICIAL].contains(&key)
    }
}

impl Indexed for UserBindingSpec {
    fn keeps_label(key: &str) -> bool {
        key == labels::ROLE_NAME
    }

    fn index_keys(binding: &UserBinding) -> Vec<Text> {
        binding.roles().map(Text::from).collect()
    }
}

impl Table<UserBindingSpec> {
    /// The bindings that name the RoleTemplate `role`.
    pub fn of_role(&self, role: &str) -> impl Iterator<Item = &UserBinding> + use<'_> {
        self.under(role.into())
    }
}

impl Indexed for ClusterRoleBody {
    fn keeps_label(_: &str) -> bool {
        true
    }

    fn index_keys(role: &ClusterRole) -> Vec<Text> {
        role.metadata.labels().map(|(key, value)| label_key(key, value)).collect()
    }
}

impl Table<ClusterRoleBody> {
    /// The roles whose label `key` is `value`.
    pub fn labelled(&self, key: &str, value: &str) -> impl Iterator<Item = &ClusterRole> + use<'_> {
        self.under(label_key(key, value))
    }

    /// The roles that have the label `key`.
    pub fn with_label(&self, key: &str) -> impl Iterator<Item = &ClusterRole> + use<'_> {
        self.under_prefix(label_key(key, ""))
    }
}

fn label_key(key: &str, value: &str) -> Text {
    format_compact!("{key}={value}")
}

impl Indexed for BindingBody {
    fn index_keys(binding: &ClusterRoleBinding) -> Vec<Text> {
        binding.spec.principals().map(|principal| principal_key("", &principal)).collect()
    }
}

impl Table<BindingBody> {
    /// The bindings that name `principal`.
    pub fn naming(&self, principal: &Principal) -> impl Iterator<Item = &ClusterRoleBinding> + use<'_> {
        self.under(principal_key("", principal))
    }
}

fn principal_key(prefix: &str, principal: &Principal) -> Text {
    match principal {
        Principal::User(name) => format_compact!("{prefix}u:{name}"),
        Principal::Group(name) => format_compact!("{prefix}g:{name}"),
    }
}

impl Indexed for PolicySpec {
    fn index_keys(policy: &Policy) -> Vec<Text> {
        let Some(effect) = policy.spec.access.effect.known() else { return Vec::new() };
        let prefix = policy_prefix(&policy.metadata.namespace, effect);
        policy.spec.principals().map(|principal| principal_key(&prefix, &principal)).collect()
    }
}

impl Table<PolicySpec> {
    /// The policies of `namespace` with this effect that name `principal`.
    pub fn naming(
        &self,
        namespace: &str,
        effect: Effect,
        principal: &Principal,
    ) -> impl Iterator<Item = &Policy> + use<'_> {
        self.under(principal_key(&policy_prefix(namespace, effect), principal))
    }
}

fn policy_prefix(namespace: &str, effect: Effect) -> Text {
    format_compact!("{namespace}/{}/", <&str>::from(effect))
}

impl Indexed for SourceSpec {
    fn index_keys(source: &MetricSource) -> Vec<Text> {
        source.spec.type_name().map(|name| id(&source.metadata.namespace, name)).into_iter().collect()
    }
}

impl Table<SourceSpec> {
    /// The sources of `namespace` that define the custom type `type_name`. There should be just one.
    pub fn defining(
        &self,
        namespace: &str,
        type_name: &str,
    ) -> impl Iterator<Item = &MetricSource> + use<'_> {
        self.under(id(namespace, type_name))
    }

    /// The sources of `namespace`, in no fixed order.
    pub fn in_namespace<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a MetricSource> {
        self.iter().filter(move |source| source.metadata.namespace == namespace)
    }
}

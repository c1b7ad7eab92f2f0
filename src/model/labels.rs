//! The labels that carry meaning, and Kubernetes' syntax for names and labels.

/// Where a role can be bound.
pub const LEVEL: &str = "auth.cpaas.io/roletemplate.level";
/// `"true"` on the roles that ship with the platform, and on careless copies of them.
pub const OFFICIAL: &str = "auth.cpaas.io/roletemplate.official";
/// The product module of a FunctionResource.
pub const MODULE: &str = "auth.cpaas.io/functionresource.module";
/// The function of a FunctionResource within its module.
pub const FUNCTION: &str = "auth.cpaas.io/functionresource.function";
/// The console that shows a FunctionResource.
pub const PRODUCT: &str = "auth.cpaas.io/product";
/// Kubernetes' recommended label for the application that an object belongs to.
pub const PART_OF: &str = "app.kubernetes.io/part-of";
/// On a generated ClusterRole: the RoleTemplate that it came from.
pub const ROLE_RELATIVE: &str = "auth.cpaas.io/role.relative";
/// On a UserBinding: the RoleTemplate that it binds.
pub const ROLE_NAME: &str = "auth.cpaas.io/role.name";
/// On a UserBinding: the level at which it binds.
pub const ROLE_LEVEL: &str = "auth.cpaas.io/role.level";
/// On a UserBinding: as an annotation the user's name, and as a label the MD5 of that name.
pub const USER: &str = "auth.cpaas.io/user.email";
/// On a UserBinding: the group that it binds.
pub const GROUP: &str = "auth.cpaas.io/group.name";
/// On a UserBinding: the cluster that it is limited to.
pub const CLUSTER: &str = "cpaas.io/cluster";
/// On a UserBinding: the project that it is limited to.
pub const PROJECT: &str = "cpaas.io/project";
/// On a UserBinding: the namespace that it is limited to.
pub const NAMESPACE: &str = "cpaas.io/namespace";
/// Every label that says what a UserBinding binds.
pub const OF_BINDING: [&str; 7] = [ROLE_NAME, ROLE_LEVEL, USER, GROUP, CLUSTER, PROJECT, NAMESPACE];
/// Starts the labels by which the platform offers a ClusterRole for aggregation.
pub const AGGREGATE_PREFIX: &str = "rbac.cpaas.io/aggregate-to-";
/// Starts the labels that name the scope a ClusterRole was written for.
pub const SCOPE_PREFIX: &str = "rbac.cpaas.io/aggregate-to-scope-";

/// The longest label value.
pub const MAX_VALUE_LENGTH: usize = 63;

/// Returns true if `name` can name a custom resource: a lower-case DNS subdomain.
pub fn is_object_name(name: &str) -> bool {
    let is_end = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let is_part = |part: &[u8]| is_word(part, is_end, |byte| *byte == b'-');
    let name = name.as_bytes();
    name.len() <= 253 && (is_part(name) || name.split(|byte| *byte == b'.').all(is_part))
}

/// Returns true if `name` can name a namespace: one label of a DNS name.
pub fn is_namespace(name: &str) -> bool {
    name.len() <= 63 && !name.contains('.') && is_object_name(name)
}

/// Returns true if Kubernetes takes `key` as a label key.
pub fn is_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_object_name) && !name.is_empty() && is_value(name)
}

/// Returns true if Kubernetes takes `value` as a label value.
pub fn is_value(value: &str) -> bool {
    value.is_empty()
        || value.len() <= MAX_VALUE_LENGTH
            && is_word(value.as_bytes(), u8::is_ascii_alphanumeric, |byte| b"-_.".contains(byte))
}

fn is_word(word: &[u8], is_end: impl Fn(&u8) -> bool, is_joint: impl Fn(&u8) -> bool) -> bool {
    // Without an early exit, the compiler checks many bytes at a time.
    word.first().is_some_and(&is_end)
        && word.last().is_some_and(&is_end)
        && word.iter().fold(true, |fits, byte| fits & (is_end(byte) | is_joint(byte)))
}

//! Permissions that lead to more permissions.

use crate::model::Kind;
use crate::rbac::{Entry, Grant, Permissions};
use crate::text::is_same;

/// The verbs that exist only to let their holder use or hand out other rights.
pub(super) const DANGEROUS_VERBS: [&str; 3] = ["escalate", "bind", "impersonate"];

const WRITE: &[&str] = &["create", "update", "patch", "delete", "deletecollection"];
const ACP: &str = "auth.alauda.io";
const RBAC: &str = "rbac.authorization.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";

/// A way to gain rights. The message completes "the role can ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub(super) enum Danger {
    #[strum(to_string = "use every resource of every API group")]
    Everything,
    #[strum(to_string = "use every resource of the core group, which includes Secrets")]
    CoreGroup,
    #[strum(to_string = "use every resource of the RBAC group, which includes roles and bindings")]
    RbacGroup,
    #[strum(to_string = "\"escalate\"")]
    Escalate,
    #[strum(to_string = "\"bind\"")]
    Bind,
    #[strum(to_string = "\"impersonate\"")]
    Impersonate,
    #[strum(to_string = "write {0}s")]
    Write(Kind),
    #[strum(to_string = "write RBAC bindings")]
    WriteBindings,
    #[strum(to_string = "write webhook configurations")]
    WriteWebhooks,
    #[strum(to_string = "create serviceaccounts/token")]
    CreateTokens,
    #[strum(to_string = "use nodes/proxy")]
    ProxyNodes,
}

/// A danger, its verbs (none means any), and the resources on which those verbs have that effect.
type Trigger = (Danger, &'static [&'static str], &'static [&'static str]);

const CORE_TRIGGERS: &[Trigger] = &[
    (Danger::Impersonate, &["impersonate"], &["users", "groups", "serviceaccounts"]),
    (Danger::CreateTokens, &["create"], &["serviceaccounts/token"]),
    (Danger::ProxyNodes, &[], &["nodes/proxy"]),
];
const ACP_TRIGGERS: &[Trigger] = &[
    (Danger::Escalate, &["escalate"], &["roletemplates"]),
    (Danger::Bind, &["bind"], &["roletemplates"]),
    (Danger::Write(Kind::UserBinding), WRITE, &["userbindings"]),
    (Danger::Write(Kind::RoleTemplate), WRITE, &["roletemplates"]),
    (Danger::Write(Kind::FunctionResource), WRITE, &["functionresources"]),
];
const RBAC_TRIGGERS: &[Trigger] = &[
    (Danger::Escalate, &["escalate"], &["clusterroles", "roles"]),
    (Danger::Bind, &["bind"], &["clusterroles", "roles"]),
    (Danger::WriteBindings, WRITE, &["clusterrolebindings", "rolebindings"]),
];
const ADMISSION_TRIGGERS: &[Trigger] =
    &[(Danger::WriteWebhooks, WRITE, &["validatingwebhookconfigurations", "mutatingwebhookconfigurations"])];
const TRIGGERS: [(&str, &[Trigger]); 4] =
    [("", CORE_TRIGGERS), (ACP, ACP_TRIGGERS), (RBAC, RBAC_TRIGGERS), (ADMISSION, ADMISSION_TRIGGERS)];

/// Returns false if `grant` can hold no danger and no Secrets. That is so for most, and this test is quick.
pub(super) fn is_sensitive(grant: &Grant<'_>) -> bool {
    let is_sensitive_group = |group: &str| group.is_empty() || matches!(group, "*" | ACP | RBAC | ADMISSION);
    matches!(grant.entry, Entry::CustomRule(_))
        || grant.permissions.targets.groups.iter().any(|it| is_sensitive_group(it))
}

/// Calls `found` with each danger in `rule`, which `entry` grants. One danger can come several times.
pub(super) fn find_dangers(rule: Permissions<'_>, entry: Entry, mut found: impl FnMut(Danger)) {
    let targets = rule.targets;
    if rule.verbs.is_empty() {
        return;
    }
    if targets.is_everything() {
        return found(Danger::Everything);
    }
    // Add-ons check these verbs on resources of their own, so they count in any custom rule.
    for verb in rule.verbs.iter().filter(|_| matches!(entry, Entry::CustomRule(_))) {
        let mut dangers =
            DANGEROUS_VERBS.into_iter().zip([Danger::Escalate, Danger::Bind, Danger::Impersonate]);
        dangers.find(|(name, _)| name == verb).into_iter().for_each(|(_, danger)| found(danger));
    }
    for (group, triggers) in TRIGGERS {
        if !targets.groups.iter().any(|held| is_same(held, group) || held == "*") {
            continue;
        }
        match group {
            "" if targets.reaches(group, "*") => found(Danger::CoreGroup),
            RBAC if targets.reaches(group, "*") => found(Danger::RbacGroup),
            _ => {}
        }
        for (danger, verbs, resources) in triggers {
            if (verbs.is_empty() || verbs.iter().any(|verb| rule.has_verb(verb)))
                && resources.iter().any(|resource| rule.touches_resource(group, resource))
            {
                found(*danger);
            }
        }
    }
}

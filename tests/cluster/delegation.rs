//! Who may hand out the vendor's built-in roles, under the vendor's CRD.

use serde_json::json;

use super::corpus::PLATFORM;
use super::stack::{store, wait_until_allowed};
use crate::support::eventually;
use crate::support::objects::BindingForm::{Labels, Spec};
use crate::support::objects::{binding, cluster_role, permission, user_binding};

const PLATFORM_ADMIN: (&str, &str) = ("platform-admin-system", "platform");
const PROJECT_ADMIN: (&str, &str) = ("project-admin-system", "project");
const NAMESPACE_ADMIN: (&str, &str) = ("namespace-admin-system", "namespace");
const DEVELOPER: (&str, &str) = ("namespace-developer-system", "namespace");
const SHOP: [&str; 3] = ["", "shop", ""];
const WEB: [&str; 3] = ["eu", "shop", "web"];

#[test]
fn corpus_admins_hand_out_roles_inside_their_own_scope_and_nowhere_else() {
    // ACP's controller would give this right to both admins. Everyone has it here, so only rolegate refuses.
    let mut everyone = binding("members", "system:authenticated");
    everyone["subjects"][0]["kind"] = "Group".into();
    let rights = cluster_role("members", json!([permission("auth.alauda.io", "userbindings", &["*"])]));
    store(PLATFORM.api(), &[rights, everyone]);
    wait_until_allowed(&PLATFORM, "team-lead", "/apis/auth.alauda.io/v1/userbindings");

    for (form, suffix) in [(Labels, "labels"), (Spec, "spec")] {
        let [lead, owner, member] = ["lead", "owner", "member"].map(|name| format!("{name}-{suffix}"));
        let giving = |user: &str, (role, level), place| user_binding(form, user, user, role, level, place);
        let by = |user: &str| PLATFORM.api().impersonating(user);
        PLATFORM.api().create(&giving(&lead, PROJECT_ADMIN, SHOP)).success();
        by(&lead).create(&giving(&owner, NAMESPACE_ADMIN, WEB)).success();
        by(&owner).create(&giving(&member, DEVELOPER, WEB)).success();

        for (author, role, place) in [
            (&lead, NAMESPACE_ADMIN, ["eu", "bank", "web"]),
            (&lead, PROJECT_ADMIN, ["", "bank", ""]),
            (&lead, PROJECT_ADMIN, ["", "", ""]),
            (&lead, PLATFORM_ADMIN, SHOP),
            (&owner, DEVELOPER, ["eu", "shop", "database"]),
            (&owner, DEVELOPER, ["us", "shop", "web"]),
            (&owner, PROJECT_ADMIN, WEB),
            (&member, DEVELOPER, WEB),
        ] {
            by(author).create(&giving("refused", role, place)).denied_by("privilege-escalation");
        }

        PLATFORM.api().delete(&giving(&owner, NAMESPACE_ADMIN, WEB)).success();
        eventually("the revoked admin to be refused", || {
            !by(&owner).dry_run().create(&giving("late", DEVELOPER, WEB)).succeeded()
        });
    }
}

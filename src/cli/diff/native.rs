//! Kubernetes' own Roles and RoleBindings. rolegate does not compare them, so a change to one is never an all-clear.

use itertools::Itertools;
use serde_json::Value;

use crate::manifests::Manifest;
use crate::model::{BindingBody, Document, Kind, id};
use crate::offline::Trees;
use crate::preview::diff::UndecidedChange;
use crate::preview::role::Holder;
use crate::text::{Quoted, Text};

fn is_native(manifest: &Manifest, kind: &str) -> bool {
    let group = manifest.api_version.as_deref().and_then(|it| it.split_once('/')).map(|(group, _)| group);
    manifest.kind.as_deref() == Some(kind) && group == Some(Kind::ClusterRole.group())
}

/// The subjects of the RoleBindings in the new tree that give a ClusterRole, each with that role's name.
pub(super) fn role_bindings(trees: &Trees) -> Vec<(Text, Holder)> {
    let gives_cluster_role = |manifest: &&Manifest| {
        is_native(manifest, "RoleBinding")
            && serde_json::from_str(&manifest.json)
                .is_ok_and(|json: Value| json.pointer("/roleRef/kind").is_some_and(|it| it == "ClusterRole"))
    };
    let mut holders = Vec::new();
    for manifest in trees.new.objects.iter().filter(gives_cluster_role) {
        let binding = Document::parse(&manifest.json).decode_whole::<BindingBody>();
        let holder = |who| Holder::of_rbac_binding(binding.name(), who, Some(&binding.metadata.namespace));
        holders.extend(binding.spec.principals().map(|who| (binding.spec.role().into(), holder(who))));
    }
    holders
}

/// The Roles and RoleBindings that are new or changed. Deleting one gives nothing to anybody.
pub(super) fn changes(trees: &Trees) -> Vec<UndecidedChange> {
    let [old, new] = [&trees.old, &trees.new]
        .map(|tree| tree.objects.iter().filter(|it| is_native(it, "Role") || is_native(it, "RoleBinding")));
    // One more copy of an object is a change too, because it may be for another cluster.
    let mut kept = old.map(|manifest| &manifest.json).counts();
    let mut is_kept = |manifest: &Manifest| {
        kept.get_mut(&manifest.json)
            .is_some_and(|left| left.checked_sub(1).map(|rest| *left = rest).is_some())
    };
    let describe = |manifest: &Manifest| {
        let name = id(&Document::parse(&manifest.json).metadata.namespace, &manifest.stored_name());
        UndecidedChange {
            object: format!("{} {}", manifest.kind.as_deref().unwrap_or_default(), Quoted(&name)),
            cause: "it is new or changed, and rolegate does not compare Kubernetes' Roles and RoleBindings; \
                    review it yourself, or leave its file out with --exclude"
                .into(),
        }
    };
    new.filter(|manifest| !is_kept(manifest)).map(describe).collect()
}

//! A role in the form that ACP 4.5 needs: one ClusterRole for each scope, and the RoleTemplate that selects them.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::format_compact;
use strum::VariantNames;

use crate::catalog::State;
use crate::model::{AggregationScope, Kind, Verb};
use crate::preview::Unanswerable;
use crate::preview::role::manifest::{
    RoleManifest, WrittenAggregation, WrittenMetadata, WrittenRule, WrittenSelector, WrittenSpec,
};
use crate::preview::role::own_label::{OWN_LABEL, own_value};
use crate::preview::role::{Resolved, Section, excess};
use crate::rbac::{Permissions, Place};
use crate::text::Text;

/// On a ClusterRole: the scope that it was made for. The platform's own scope labels are not used, because
/// other roles select by them.
const SCOPE_LABEL: &str = "rolegate/scope";

/// The name of the ClusterRole that holds the rules of the role `role` in `scope`.
pub(super) fn cluster_role_name(role: &str, scope: &str) -> Text {
    format_compact!("rolegate:{}:{scope}", own_value(role))
}

pub(super) struct AggregatedForm {
    pub cluster_roles: Vec<RoleManifest>,
    pub role: RoleManifest,
}

impl AggregatedForm {
    /// Rewrites the references of `source`. It keeps the rules that have a scope and that pass `keeps`.
    ///
    /// `keeps` gets the scope of a rule, and whether the rule is limited.
    pub(super) fn new(
        source: &Resolved,
        metadata: &WrittenMetadata,
        keeps: impl Fn(AggregationScope, bool) -> bool,
    ) -> Self {
        let mut by_scope = BTreeMap::<&str, Vec<Permissions>>::new();
        for grant in source.resolution.grants.iter().filter(|grant| !grant.permissions.verbs.is_empty()) {
            if let Place::Binding(binding) = grant.place
                && let Some(scope) = binding.aggregation_scope().filter(|it| keeps(*it, binding.is_limited()))
            {
                by_scope.entry(scope.into()).or_default().push(grant.permissions);
            }
        }
        let (mut cluster_roles, mut aggregation_rules) = (Vec::new(), Vec::new());
        for (scope, rules) in
            AggregationScope::VARIANTS.iter().filter_map(|scope| by_scope.get_key_value(scope))
        {
            let labels = [(OWN_LABEL, own_value(&metadata.name)), (SCOPE_LABEL, (*scope).into())];
            let of_cluster_role = WrittenMetadata {
                name: cluster_role_name(&metadata.name, scope),
                labels: labels.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
                ..WrittenMetadata::default()
            };
            cluster_roles.push(RoleManifest::cluster_role(of_cluster_role, merged(rules)));
            let match_labels = labels.map(|(key, value)| (key.into(), value)).into();
            let selector = WrittenSelector { match_labels, match_expressions: Vec::new() };
            aggregation_rules
                .push(WrittenAggregation { scope: (*scope).into(), cluster_role_selectors: vec![selector] });
        }
        let written = &source.role.spec;
        aggregation_rules
            .extend(written.aggregation_rules.iter().map(|it| WrittenAggregation::copy(it, Text::clone)));
        let spec = WrittenSpec {
            rules: (!written.references.is_empty()).then(Vec::new),
            custom_rules: written.custom_rules.iter().map(|custom| (&custom.rule).into()).collect(),
            aggregation_rules,
        };
        Self { cluster_roles, role: RoleManifest::template(metadata.clone(), spec) }
    }

    /// What these manifests gain over `source` and what they lose, once they are applied.
    pub(super) fn compare_with(
        &self,
        source: &Resolved,
    ) -> Result<(Vec<Section>, Vec<Section>), Unanswerable> {
        let mut catalog = source.catalog.clone();
        catalog.set_state(Kind::ClusterRole, State::Current);
        for manifest in &self.cluster_roles {
            catalog.insert(manifest.to_object());
        }
        let role = self.role.read_back();
        let (before, after) =
            (&source.resolution, Resolved::as_far_as_known(&role, source.level(), &catalog)?.resolution);
        Ok((excess(&after, before)?.sections, excess(before, &after)?.sections))
    }
}

/// The same permissions in few rules, in an order that does not depend on how the source was written.
fn merged(rules: &[Permissions]) -> Vec<WrittenRule> {
    // A resource has its group and its names. A URL has neither, and Kubernetes refuses them beside one.
    let mut verbs_on = BTreeMap::<_, BTreeSet<_>>::new();
    for Permissions { targets, verbs } in rules {
        let names = BTreeSet::from_iter(&targets.names);
        let of_groups =
            targets.groups.iter().flat_map(|group| targets.resources.iter().map(move |it| (Some(group), it)));
        for (group, target) in of_groups.chain(targets.urls.iter().map(|url| (None, url))) {
            let in_usual_order =
                verbs.iter().map(|verb| (Verb::VARIANTS.iter().position(|it| it == verb), verb));
            let names = if group.is_some() { names.clone() } else { BTreeSet::new() };
            verbs_on.entry((group, names, target)).or_default().extend(in_usual_order);
        }
    }
    let mut targets_of = BTreeMap::<_, Vec<Text>>::new();
    for ((group, names, target), verbs) in verbs_on {
        targets_of.entry((group, names, verbs)).or_default().push(target.clone());
    }
    let rules = targets_of.into_iter().map(|((group, names, verbs), targets)| {
        let (resources, urls) = if group.is_some() { (targets, Vec::new()) } else { (Vec::new(), targets) };
        WrittenRule {
            api_groups: group.into_iter().cloned().collect(),
            resources,
            resource_names: names.into_iter().cloned().collect(),
            urls,
            verbs: verbs.into_iter().map(|(_, verb)| verb.clone()).collect(),
        }
    });
    rules.collect()
}

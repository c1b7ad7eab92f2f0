//! What becomes visible or hidden in ClusterPulse.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::{Diff, States, VisibilityDiff};
use crate::catalog::{Catalog, id};
use crate::model::{Kind, ObjectRef, PolicySpec, Principal, SourceSpec};
use crate::preview::{Unanswerable, budget, require_well_formed};
use crate::text::Text;
use crate::visibility::gain::{Gain, Policies, Target, Unproven, gain};

pub(super) fn compare(states: &States, now: Timestamp, diff: &mut Diff) {
    let edited = states
        .edits::<PolicySpec>()
        .map(|it| it.object)
        .chain(states.edits::<SourceSpec>().map(|it| it.object));
    let edited = Vec::from_iter(edited);
    if edited.is_empty() {
        return;
    }
    for edit in states.edits::<PolicySpec>() {
        if edit.new.is_some_and(|it| it.spec.rules().iter().any(|rule| rule.resources.legacy.is_some())) {
            diff.give_up(edit.object, "its resources are the map of ClusterPulse 0.x; write them as a list");
        }
    }
    let mut namespaces = BTreeSet::from_iter(edited.iter().map(|it| Text::from(it.namespace())));
    let [mut old, mut new] = [&states.before, &states.after].map(Policies::of);

    // kustomize or kubectl may put an object without a namespace beside any of the others.
    let policies = old.policies.iter().chain(&new.policies).map(|it| &it.metadata);
    let sources = old.sources.iter().chain(&new.sources).map(|it| &it.metadata);
    if !policies.chain(sources).map(|it| it.namespace.is_empty()).all_equal() {
        let cause =
            "some policies or MetricSources have a namespace and others have none; give it with --namespace";
        edited.iter().for_each(|it| diff.give_up(it, cause));
        return;
    }

    // A malformed field may be the one that names a user, so nothing is known about its whole namespace.
    let mut malformed = Vec::from_iter([&old, &new].into_iter().flat_map(malformed_objects));
    malformed.sort_by_cached_key(|(_, cause)| cause.to_string());
    for (namespace, cause) in malformed {
        if namespaces.remove(namespace) {
            edited.iter().filter(|it| it.namespace() == namespace).for_each(|it| diff.give_up(it, &cause));
        }
    }
    for side in [&mut old, &mut new] {
        side.policies.retain(|policy| namespaces.contains(&policy.metadata.namespace));
        side.sources.retain(|source| namespaces.contains(&source.metadata.namespace));
    }

    let (gained, lost) = (gain(&old, &new, now, &budget()), gain(&new, &old, now, &budget()));
    let object_of = |it: &Unproven| ObjectRef { kind: it.kind, id: id(&it.namespace, &it.name) };
    gained.unproven.iter().for_each(|it| diff.give_up(&object_of(it), &it.cause));
    let listed = BTreeSet::from_iter(gained.unproven.iter().map(object_of));
    let unlisted = BTreeSet::from_iter(lost.unproven.iter().map(object_of).filter(|it| !listed.contains(it)));
    diff.remarks
        .extend(unlisted.iter().map(|object| format!("the change to {object} may hide more than is listed")));
    diff.visibility.gained = fold(&gained.shown, &states.after, states);
    diff.visibility.lost = fold(&lost.shown, &states.before, states);
}

fn malformed_objects<'a>(side: &Policies<'a>) -> Vec<(&'a str, Unanswerable)> {
    let policies =
        side.policies.iter().map(|it| (&it.metadata, require_well_formed(Kind::MonitorAccessPolicy, it)));
    let sources = side.sources.iter().map(|it| (&it.metadata, require_well_formed(Kind::MetricSource, it)));
    policies
        .chain(sources)
        .filter_map(|(it, checked)| Some((it.namespace.as_str(), checked.err()?)))
        .collect()
}

/// A cluster that becomes visible brings its types with it, so they are listed as a part of it.
fn fold(gains: &[Gain], showing: &Catalog, states: &States) -> Vec<VisibilityDiff> {
    fn key(gain: &Gain) -> (&Text, &Text, &[Principal], &Text) {
        (&gain.namespace, &gain.policy, &gain.subjects, &gain.example.cluster)
    }
    let (clusters, others): (Vec<_>, Vec<_>) = gains.iter().partition(|gain| gain.target == Target::Cluster);
    let positions =
        HashMap::from_iter(clusters.iter().enumerate().map(|(position, gain)| (key(gain), position)));
    let mut folded = Vec::from_iter(clusters.iter().map(|gain| describe(gain, showing, states)));
    for gain in others {
        let position = positions.get(&key(gain)).filter(|_| gain.with_cluster);
        let target = gain.target.to_string();
        match position.and_then(|position| folded.get_mut(*position)) {
            Some(cluster) if cluster.includes.contains(&target) => {}
            Some(cluster) => cluster.includes.push(target),
            None => folded.push(describe(gain, showing, states)),
        }
    }
    folded
}

fn describe(gain: &Gain, showing: &Catalog, states: &States) -> VisibilityDiff {
    let (mut users, mut groups) = (Vec::new(), Vec::new());
    for subject in &gain.subjects {
        match subject {
            Principal::User(name) => users.push(name.clone()),
            Principal::Group(name) => groups.push(name.clone()),
        }
    }
    let file_of = |name: &Text| {
        states.file_of(&ObjectRef { kind: Kind::MonitorAccessPolicy, id: id(&gain.namespace, name) })
    };
    VisibilityDiff {
        namespace: gain.namespace.clone(),
        users,
        groups,
        target: gain.target.clone(),
        includes: Vec::new(),
        policy: gain.policy.clone(),
        path: gain.path.clone(),
        hidden_by: gain.hidden_by.clone(),
        example: gain.example.to_string(),
        access_arguments: access_arguments(gain, showing),
        file: file_of(&gain.policy).or_else(|| file_of(gain.hidden_by.as_ref()?)),
    }
}

/// `showing` is the side on which the example is visible.
fn access_arguments(Gain { namespace, target, example, .. }: &Gain, showing: &Catalog) -> Vec<String> {
    let source =
        target.type_name().and_then(|name| showing.metric_sources()?.defining(namespace, name).next());
    // `access` refuses a field that only the MetricSource of the other side has.
    let fields =
        example.fields.iter().filter(|(name, _)| source.is_some_and(|it| it.spec.field_type(name).is_some()));
    let mut arguments = Vec::from_iter(target.type_name().map(String::from));
    arguments.extend(example.user.iter().map(|user| format!("--as={user}")));
    arguments.extend(example.groups.iter().map(|group| format!("--as-group={group}")));
    arguments.push(format!("--on={}", example.cluster));
    arguments.extend(example.namespace.iter().map(|namespace| format!("--namespace={namespace}")));
    arguments.extend(example.name.iter().map(|name| format!("--name={name}")));
    arguments.extend(fields.map(|(name, value)| format!("--field={name}={value}")));
    arguments.extend(example.labels.iter().map(|(name, value)| format!("--label={name}={value}")));
    arguments.extend(example.at.map(|at| format!("--at={at}")));
    arguments.extend((!namespace.is_empty()).then(|| format!("--policy-namespace={namespace}")));
    arguments
}

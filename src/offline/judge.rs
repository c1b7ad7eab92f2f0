//! Takes the objects of a change through admission, in the API server's order.

use anyhow::Context;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rayon::prelude::*;

use super::comparison::{Versions, add_labels};
use super::trees::Trees;
use super::{
    Involvement, LocatedFinding, ObjectReport, Pair, Surroundings, Transition, TreeChange, ambiguity,
};
use crate::catalog::Catalog;
use crate::engine::{Audited, Change, Config, Engine, Finding, Origin, Request};
use crate::manifests::{FileError, Manifest, PreflightCause};
use crate::model::{Document, JudgedKind, ObjectRef, User};
use crate::rules::{Action, Rule};

/// These rules say that an object does not exist. Only a complete catalog can tell that.
const NEED_COMPLETE_CATALOG: [Rule; 3] =
    [Rule::UnknownReference, Rule::UnknownResourceType, Rule::SelectorMatchesNothing];

/// The result of judging a change.
pub(crate) struct Judgement {
    /// First the objects of the new tree in their order, then the deleted ones, then the other affected ones.
    pub objects: Vec<ObjectReport>,
    /// What kept the change from being judged in full.
    pub errors: Vec<FileError>,
    /// How many objects of the new tree have a kind that rolegate does not judge.
    pub passed_over: usize,
}

/// Judges every write and deletion of `comparison` as made by `user`, and their effects on other objects.
pub(crate) fn judge_change(
    comparison: &TreeChange,
    config: &Config,
    user: Option<&User>,
    now: Timestamp,
) -> anyhow::Result<Judgement> {
    let TreeChange { trees, surroundings, .. } = *comparison;
    let versions = Versions { surroundings, labels: &config.settings.default_labels };
    let mut findings: Vec<Vec<Finding>> = vec![Vec::new(); trees.new.objects.len()];
    let (mut deleted, mut affected) = (Vec::new(), Vec::new());
    let is_certain =
        |finding: &Finding| !(comparison.is_partial && NEED_COMPLETE_CATALOG.contains(&finding.rule));

    for transition in &comparison.transitions {
        let Transition { before, after, changed } = transition;
        let judge = Judge { engine: Engine { config, catalog: after, now }, before, user, versions };
        let verdicts: Vec<_> = changed.par_iter().map(|pair| judge.review(pair)).collect();
        for (pair, verdict) in changed.iter().zip(verdicts) {
            let Some(mut found) = verdict? else { continue };
            found.retain(is_certain);
            match pair.index.and_then(|index| findings.get_mut(index)) {
                Some(findings) => *findings = found,
                None => deleted.extend(pair.old.map(|old| report_deletion(old, found, trees))),
            }
        }
        let mut effects = judge.engine.effects(before, &transition.changed_objects(), judge.user);
        effects.iter_mut().for_each(|dependent| dependent.verdict.findings.retain(is_certain));
        effects.retain(|dependent| !dependent.verdict.findings.is_empty());
        affected.extend(hand_to_files(effects, comparison, &mut findings));
    }

    let engine = Engine { config, catalog: &surroundings.catalog, now };
    let checked = trees.new.objects.par_iter().zip(findings);
    let mut objects: Vec<_> = checked.filter_map(|(object, found)| report(object, found, &engine)).collect();
    let passed_over = trees.new.objects.len() - objects.len();
    objects.extend(deleted.into_iter().chain(affected));

    let mut errors = [&trees.errors[..], &comparison.errors].concat();
    let reads_rights = |it: &Transition| user.is_some() && it.before.knows_rights() && !it.changed.is_empty();
    if errors.is_empty() && comparison.transitions.iter().any(reads_rights) {
        errors = ambiguity::in_rights(comparison);
    }
    Ok(Judgement { objects, errors, passed_over })
}

/// Judges the objects in `text` as if an administrator created them together in a cluster that holds `catalog`.
///
/// `name` stands for the text in errors. It is an error if any part of the text cannot be read.
pub(crate) fn judge_text(
    name: &str,
    text: &str,
    catalog: &Catalog,
    config: &Config,
    now: Timestamp,
) -> anyhow::Result<Vec<ObjectReport>> {
    let (trees, surroundings) = (Trees::of_text(name, text), Surroundings::from(catalog.clone()));
    let comparison = TreeChange::new(&trees, &surroundings, false, &config.settings.default_labels);
    let Judgement { objects, errors, .. } = judge_change(&comparison, config, None, now)?;
    errors.into_iter().next().map_or(Ok(objects), |error| Err(error.into()))
}

struct Judge<'a> {
    engine: Engine<'a>,
    before: &'a Catalog,
    user: Option<&'a User>,
    versions: Versions<'a>,
}

impl<'a> Judge<'a> {
    /// Returns what the rules find, or `None` if there is nothing to say about such a change.
    fn review(&self, pair: &Pair<'a>) -> anyhow::Result<Option<Vec<Finding>>> {
        let Some(kind) = JudgedKind::of(pair.object.kind) else { return Ok(None) };
        Ok(match (self.versions.stored(pair), pair.new) {
            (old, Some(new)) => Some(self.write(kind, old.as_ref(), new)?),
            (Some(old), None) => {
                let findings = self.engine.validate(&self.request(kind, Change::Delete(&old))).findings;
                // The webhook never sees some deletions, but a pipeline must still say if one breaks a ban.
                Some(findings).filter(|found| kind.registration().judges_deletes || !found.is_empty())
            }
            (None, None) => None,
        })
    }

    fn write(
        &self,
        kind: JudgedKind,
        old: Option<&Document>,
        new: &Manifest,
    ) -> anyhow::Result<Vec<Finding>> {
        fn change<'c>(old: Option<&'c Document>, new: &'c Document) -> Change<'c> {
            old.map_or(Change::Create(new), |old| Change::Update { old, new })
        }
        let written = new.document();
        let mutation = self.engine.mutate(&self.request(kind, change(old, &written)));

        // Most patches only add labels, and that needs no new JSON.
        let changes_spec = mutation.patch.iter().any(|step| !step.path().as_str().starts_with("/metadata/"));
        let patched = changes_spec.then(|| patched(&new.json, &mutation.patch)).transpose();
        let patched = patched.with_context(|| format!("cannot apply the defaults to {}", new.place()))?;
        let mut mutated = match &patched {
            Some(json) => Document::parse(json),
            None => written,
        };
        add_labels(&mut mutated.metadata, mutation.labels);
        mutated.metadata.namespace = new.namespace.clone().unwrap_or_default();
        // The API server completes a `generateName` between the two webhooks.
        mutated.metadata.name = new.stored_name();

        let mut findings = mutation.verdict.findings;
        findings.extend(self.engine.validate(&self.request(kind, change(old, &mutated))).findings);
        Ok(findings)
    }

    fn request<'r>(&'r self, kind: JudgedKind, change: Change<'r>) -> Request<'r> {
        Request { kind, change, user: self.user, origin: Origin::Files { before: self.before } }
    }
}

fn patched(json: &str, patch: &json_patch::Patch) -> anyhow::Result<String> {
    let mut object = serde_json::from_str(json)?;
    json_patch::patch(&mut object, patch)?;
    Ok(serde_json::to_string(&object)?)
}

/// Adds each dependent's findings to those of its copies in the new tree. Returns the dependents that have none.
fn hand_to_files(
    effects: Vec<Audited>,
    comparison: &TreeChange,
    findings: &mut [Vec<Finding>],
) -> Vec<ObjectReport> {
    if effects.is_empty() {
        return Vec::new();
    }
    let pairs: HashMap<_, _> =
        comparison.objects.iter().filter_map(|pairs| Some((&pairs.first()?.object, pairs))).collect();
    let mut elsewhere = Vec::new();
    for dependent in effects {
        let copies =
            pairs.get(&ObjectRef::to(dependent.kind, dependent.metadata)).copied().into_iter().flatten();
        let indexes = Vec::from_iter(copies.filter_map(|pair| pair.index));
        for index in &indexes {
            let Some(known) = findings.get_mut(*index) else { continue };
            // If the dependent changed too, its own review has found some of these already.
            let seen = HashSet::from_iter(known.iter().map(|it| (it.rule, it.action, &it.path, &it.message)));
            let is_new = |it: &&Finding| !seen.contains(&(it.rule, it.action, &it.path, &it.message));
            let new = Vec::from_iter(dependent.verdict.findings.iter().filter(is_new).cloned());
            known.extend(new);
        }
        if indexes.is_empty() {
            elsewhere.push(ObjectReport { involvement: Involvement::Affected, ..dependent.into() });
        }
    }
    elsewhere
}

/// Joins what the engine `found` with what would stop `object` earlier. Returns `None` if it is passed over.
fn report(object: &Manifest, found: Vec<Finding>, engine: &Engine) -> Option<ObjectReport> {
    let mut findings = Vec::from_iter(object.preflight_errors().filter_map(|(error, location)| {
        let (rule, usual) = match error.cause {
            PreflightCause::Malformed => (Rule::MalformedObject, Action::Deny),
            PreflightCause::RepeatedKey => (Rule::MalformedObject, Action::Warn),
            PreflightCause::UnknownField => (Rule::UnknownField, Action::Deny),
        };
        let action = Some(engine.preflight_action(rule, usual)).filter(|action| *action != Action::Off)?;
        let (path, message) = (error.path.clone(), error.message.clone());
        Some(LocatedFinding { rule, action, path, message, location: Some(location) })
    }));
    if findings.is_empty() && object.known_kind.and_then(JudgedKind::of).is_none() {
        return None;
    }
    let denied = findings.iter().filter(|finding| finding.action == Action::Deny);
    let denied = Vec::from_iter(denied.map(|finding| finding.path.clone()));
    let is_repeat =
        |finding: &Finding| finding.rule == Rule::MalformedObject && denied.contains(&finding.path);
    let found = found.into_iter().filter(|finding| !is_repeat(finding));
    findings.extend(found.map(|finding| LocatedFinding::in_manifest(finding, object)));
    Some(ObjectReport::of_manifest(object, findings))
}

/// The old tree is usually a checkout outside the repository, so the report does not point into it.
fn report_deletion(old: &Manifest, found: Vec<Finding>, trees: &Trees) -> ObjectReport {
    let report = ObjectReport::of_manifest(old, found.into_iter().map(Into::into).collect());
    ObjectReport { file: Some(trees.moved_to_new_tree(old)), involvement: Involvement::Deleted, ..report }
}

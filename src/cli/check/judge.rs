//! One object's way through admission, in the API server's order.

use anyhow::Context;
use compact_str::format_compact;
use json_patch::Patch;

use super::baseline::Names;
use crate::cli::report::{LocatedFinding, ObjectReport};
use crate::engine::{Change, Engine, Finding, Origin, Request};
use crate::manifests::{Location, Manifest, PreflightCause, PreflightError};
use crate::model::{Document, JudgedKind, User};
use crate::rules::{Action, Rule};

pub struct Judge<'a> {
    pub engine: Engine<'a>,
    pub user: Option<&'a User>,
    pub names: &'a Names,
}

impl Judge<'_> {
    /// The verdict on creating `object`, or on updating `old` to it. `None` if it is passed over.
    pub fn write(&self, object: &Manifest, old: Option<&Manifest>) -> anyhow::Result<Option<ObjectReport>> {
        let mut findings =
            Vec::from_iter(object.preflight_errors().filter_map(|(flaw, at)| self.of_flaw(flaw, at)));
        let Some(kind) = judged_kind(object) else {
            return Ok((!findings.is_empty()).then(|| self.judged(object, findings)));
        };
        let old = old.map(|old| self.document(old, &old.json));
        let change = |new| old.as_ref().map_or(Change::Create(new), |old| Change::Update { old, new });

        let written = self.document(object, &object.json);
        let mutation = self.engine.mutate(&self.request(kind, change(&written)));
        let patched = patched(&object.json, &mutation.patch)
            .with_context(|| format!("mutating {:?}", object.file()))?;
        let mut mutated =
            patched.as_ref().map_or_else(|| written.clone(), |json| self.document(object, json));
        if let (None, Some(prefix)) = (&object.name, &object.generate_name) {
            // Between the two webhooks the API server adds five random characters.
            mutated.metadata.name = format_compact!("{prefix:.58}xxxxx");
        }
        let verdict = self.engine.validate(&self.request(kind, change(&mutated)));

        let flawed = Vec::from_iter(findings.iter().map(|finding| finding.path.clone()));
        let is_echo = |ruling: &Finding| {
            ruling.rule == Rule::MalformedObject && flawed.contains(&ruling.path.to_string())
        };
        let rulings =
            mutation.verdict.findings.into_iter().chain(verdict.findings).filter(|ruling| !is_echo(ruling));
        findings.extend(rulings.map(|ruling| located(ruling, object)));
        Ok(Some(self.judged(object, findings)))
    }

    /// The verdict on deleting `object`, where the webhook is asked about that.
    pub fn deletion(&self, object: &Manifest) -> Option<ObjectReport> {
        let kind = judged_kind(object).filter(|kind| kind.registration().judges_deletes)?;
        let verdict =
            self.engine.validate(&self.request(kind, Change::Delete(&self.document(object, &object.json))));
        Some(
            self.judged(object, verdict.findings.into_iter().map(|ruling| located(ruling, object)).collect()),
        )
    }

    fn request<'r>(&'r self, kind: JudgedKind, change: Change<'r>) -> Request<'r> {
        Request {
            kind,
            change,
            user: self.user,
            origin: Origin::Files { before: self.engine.catalog.rights() },
        }
    }

    fn document<'j>(&self, object: &Manifest, json: &'j str) -> Document<'j> {
        let mut document = Document::parse(json);
        document.metadata.namespace = self.names.namespace(object).unwrap_or_default();
        document
    }

    /// The webhook is never asked about these, so neither its mode nor its exemptions apply.
    fn of_flaw(&self, flaw: &PreflightError, location: Location) -> Option<LocatedFinding> {
        let configured = self.engine.config.settings.actions.get(&Rule::UnknownField).copied();
        let (rule, action) = match flaw.sort {
            PreflightCause::Malformed => (Rule::MalformedObject, Action::Deny),
            PreflightCause::RepeatedKey => (Rule::MalformedObject, Action::Warn),
            PreflightCause::UnknownField => (Rule::UnknownField, configured.unwrap_or(Action::Deny)),
        };
        let PreflightError { path, message, .. } = flaw.clone();
        (action != Action::Off).then_some(LocatedFinding {
            rule,
            action,
            path,
            message,
            location: Some(location),
        })
    }

    fn judged(&self, object: &Manifest, mut findings: Vec<LocatedFinding>) -> ObjectReport {
        findings.sort_by_key(|finding| finding.location.as_ref().map(|at| (at.line, at.column)));
        ObjectReport {
            file: Some(object.file().to_owned()),
            kind: object.kind.clone().unwrap_or_default(),
            namespace: self.names.namespace(object),
            name: object.name.clone().or_else(|| object.generate_name.clone()).unwrap_or_default(),
            findings,
        }
    }
}

fn judged_kind(object: &Manifest) -> Option<JudgedKind> {
    object.known_kind.and_then(JudgedKind::of)
}

fn patched(json: &str, patch: &Patch) -> anyhow::Result<Option<String>> {
    if patch.is_empty() {
        return Ok(None);
    }
    let mut object = serde_json::from_str(json)?;
    json_patch::patch(&mut object, patch)?;
    Ok(Some(serde_json::to_string(&object)?))
}

fn located(ruling: Finding, object: &Manifest) -> LocatedFinding {
    let is_about_key = ruling.rule == Rule::UnknownField;
    let location = if is_about_key {
        object.locate_key(&ruling.path.to_string())
    } else {
        object.locate(&ruling.path.to_string())
    };
    LocatedFinding { location: Some(location), ..ruling.into() }
}

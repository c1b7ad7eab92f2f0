//! One object's way through admission, in the API server's order.

use anyhow::Context;
use compact_str::format_compact;
use json_patch::Patch;

use super::world::Names;
use crate::cli::report::{Finding, Judged};
use crate::engine::{Change, Engine, Origin, Request, Ruling};
use crate::manifests::{Flaw, FlawSort, Location, Object};
use crate::model::{Document, Kind, User};
use crate::rules::{Action, Rule};

pub struct Judge<'a> {
    pub engine: Engine<'a>,
    pub user: Option<&'a User>,
    pub names: &'a Names,
}

impl Judge<'_> {
    /// The verdict on creating `object`, or on updating `old` to it. `None` if it is passed over.
    pub fn write(&self, object: &Object, old: Option<&Object>) -> anyhow::Result<Option<Judged>> {
        let mut findings = Vec::from_iter(object.flaws().filter_map(|(flaw, at)| self.of_flaw(flaw, at)));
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
        let is_echo = |ruling: &Ruling| ruling.rule == Rule::MalformedObject && flawed.contains(&ruling.path);
        let rulings =
            mutation.verdict.findings.into_iter().chain(verdict.findings).filter(|ruling| !is_echo(ruling));
        findings.extend(rulings.map(|ruling| located(ruling, object)));
        Ok(Some(self.judged(object, findings)))
    }

    /// The verdict on deleting `object`, where the webhook is asked about that.
    pub fn deletion(&self, object: &Object) -> Option<Judged> {
        let kind = judged_kind(object).filter(|kind| *kind != Kind::MonitorAccessPolicy)?;
        let verdict =
            self.engine.validate(&self.request(kind, Change::Delete(&self.document(object, &object.json))));
        Some(
            self.judged(object, verdict.findings.into_iter().map(|ruling| located(ruling, object)).collect()),
        )
    }

    fn request<'r>(&'r self, kind: Kind, change: Change<'r>) -> Request<'r> {
        Request { kind, change, user: self.user, origin: Origin::File }
    }

    fn document<'j>(&self, object: &Object, json: &'j str) -> Document<'j> {
        let mut document = Document::parse(json);
        document.metadata.namespace = self.names.namespace(object).unwrap_or_default();
        document
    }

    /// The webhook is never asked about these, so neither its mode nor its exemptions apply.
    fn of_flaw(&self, flaw: &Flaw, location: Location) -> Option<Finding> {
        let configured = self.engine.config.settings.actions.get(&Rule::UnknownField).copied();
        let (rule, action) = match flaw.sort {
            FlawSort::Malformed => (Rule::MalformedObject, Action::Deny),
            FlawSort::RepeatedKey => (Rule::MalformedObject, Action::Warn),
            FlawSort::UnknownField => (Rule::UnknownField, configured.unwrap_or(Action::Deny)),
        };
        let Flaw { path, message, .. } = flaw.clone();
        (action != Action::Off).then_some(Finding { rule, action, path, message, location: Some(location) })
    }

    fn judged(&self, object: &Object, mut findings: Vec<Finding>) -> Judged {
        findings.sort_by_key(|finding| finding.location.as_ref().map(|at| (at.line, at.column)));
        Judged {
            file: Some(object.file().to_owned()),
            kind: object.kind.clone().unwrap_or_default(),
            namespace: self.names.namespace(object),
            name: object.name.clone().or_else(|| object.generate_name.clone()).unwrap_or_default(),
            findings,
        }
    }
}

fn judged_kind(object: &Object) -> Option<Kind> {
    object.known_kind.filter(|kind| kind.is_judged())
}

fn patched(json: &str, patch: &Patch) -> anyhow::Result<Option<String>> {
    if patch.is_empty() {
        return Ok(None);
    }
    let mut object = serde_json::from_str(json)?;
    json_patch::patch(&mut object, patch)?;
    Ok(Some(serde_json::to_string(&object)?))
}

fn located(ruling: Ruling, object: &Object) -> Finding {
    let is_about_key = ruling.rule == Rule::UnknownField;
    let location = if is_about_key { object.locate_key(&ruling.path) } else { object.locate(&ruling.path) };
    Finding { location: Some(location), ..ruling.into() }
}

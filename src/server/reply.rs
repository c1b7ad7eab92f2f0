//! The AdmissionReview that is sent back.

use std::collections::BTreeMap;
use std::fmt::Write;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use json_patch::Patch;
use serde::Serialize;

use super::wire::API_VERSION;
use crate::engine::{Finding, Request, Verdict};
use crate::rules::{Action, Rule};
use crate::text::Quoted;

/// How many lines an answer shows for one rule. The numbers are tried in turn until the answer fits.
const LINES_PER_RULE: [usize; 3] = [5, 2, 1];
/// The API server passes on 4,096 characters of warnings for a request. Other webhooks need some of them too.
const WARNING_BYTES: usize = 3_000;
const DENIAL_BYTES: usize = 16_000;
/// The object's name is cut to this length if even one line for each rule does not fit.
const SHORT_NAME_BYTES: usize = 24;

/// The `response` of an AdmissionReview.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<DenialStatus>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
}

#[derive(Debug, Serialize)]
struct DenialStatus {
    code: u16,
    reason: &'static str,
    message: String,
}

impl<'a> Reply<'a> {
    /// Allows the request `uid` untouched.
    pub fn allowing(uid: &'a str) -> Self {
        Self { uid, allowed: true, ..Self::default() }
    }

    /// The answer that gives `verdict` on `request`.
    pub fn of(uid: &'a str, request: &Request<'_>, verdict: &Verdict) -> Self {
        let (kind, name) = (request.kind, &request.change.metadata().name);
        let [denials, warnings] =
            [Action::Deny, Action::Warn].map(|action| Vec::from_iter(verdict.with_action(action)));
        let status = (!denials.is_empty()).then(|| {
            let rules = by_rule(&denials).count();
            let heading =
                format!("{kind} {} breaks {rules} rule{}:", Quoted(name), if rules == 1 { "" } else { "s" });
            let lines = std::iter::once(heading).chain(fold(&denials, |_| String::new(), name, DENIAL_BYTES));
            // `kubectl apply --force` answers Invalid and Conflict by deleting the live object.
            DenialStatus { code: 403, reason: "Forbidden", message: Vec::from_iter(lines).join("\n") }
        });
        let annotations = [
            ("denied", ids(verdict.rules_with(Action::Deny))),
            ("warned", ids(verdict.rules_with(Action::Warn))),
            ("exempted", ids(verdict.exempted.iter().map(|(rule, _)| *rule))),
        ];
        Self {
            uid,
            allowed: status.is_none(),
            status,
            // kubectl prints the same text only once in a run, so each warning names its object.
            warnings: fold(&warnings, |name| format!("{kind} {}: ", Quoted(name)), name, WARNING_BYTES),
            audit_annotations: annotations.into_iter().filter(|(_, ids)| !ids.is_empty()).collect(),
            ..Self::default()
        }
    }

    /// Adds `patch`, unless it is empty.
    pub fn with_patch(self, patch: &Patch) -> serde_json::Result<Self> {
        if patch.is_empty() {
            return Ok(self);
        }
        let patch = BASE64_STANDARD.encode(serde_json::to_vec(patch)?);
        Ok(Self { patch: Some(patch), patch_type: Some("JSONPatch"), ..self })
    }

    /// The whole body.
    pub fn encode(&self) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct ReplyEnvelope<'a> {
            api_version: &'static str,
            kind: &'static str,
            response: &'a Reply<'a>,
        }
        serde_json::to_vec(&ReplyEnvelope {
            api_version: API_VERSION,
            kind: "AdmissionReview",
            response: self,
        })
    }

    /// The denial's message and the warnings, as the client will read them.
    pub(super) fn lines(&self) -> impl Iterator<Item = &str> {
        let denials = self.status.iter().flat_map(|status| status.message.lines().skip(1));
        denials.chain(self.warnings.iter().map(String::as_str))
    }

    /// The ids of the rules that were `denied`, `warned` or `exempted`.
    pub(super) fn annotation(&self, key: &str) -> Option<&str> {
        self.audit_annotations.get(key).map(String::as_str)
    }
}

fn ids(rules: impl Iterator<Item = Rule>) -> String {
    Vec::from_iter(rules.map(Rule::id)).join(",")
}

fn by_rule<'r>(findings: &'r [&'r Finding]) -> impl Iterator<Item = &'r [&'r Finding]> {
    findings.chunk_by(|left, right| left.rule == right.rule)
}

/// One line for each finding, if that fits in `bytes`. Otherwise fewer and shorter lines, but one for each rule.
fn fold(findings: &[&Finding], prefix_for: impl Fn(&str) -> String, name: &str, bytes: usize) -> Vec<String> {
    if findings.is_empty() {
        return Vec::new();
    }
    let prefix = prefix_for(name);
    let fits = |lines: &Vec<String>| lines.iter().map(String::len).sum::<usize>() <= bytes;
    LINES_PER_RULE
        .into_iter()
        .map(|shown| lines(findings, &prefix, shown, usize::MAX))
        .find(fits)
        .unwrap_or_else(|| {
            let name = name.get(..name.floor_char_boundary(SHORT_NAME_BYTES)).unwrap_or_default();
            lines(findings, &prefix_for(name), 1, bytes / by_rule(findings).count())
        })
}

fn lines(findings: &[&Finding], prefix: &str, shown: usize, width: usize) -> Vec<String> {
    const ROOM_FOR_COUNT: usize = 24;
    let mut lines = Vec::new();
    for of_one_rule in by_rule(findings) {
        lines.extend(of_one_rule.iter().take(shown).map(|finding| {
            let mut line = format!("{prefix}{finding}");
            if line.len() + ROOM_FOR_COUNT > width {
                line.truncate(line.floor_char_boundary(width.saturating_sub(ROOM_FOR_COUNT)));
                line.push_str("...");
            }
            line
        }));
        let more: usize = of_one_rule.iter().skip(shown).map(|finding| finding.count).sum();
        if let Some(last) = lines.last_mut().filter(|_| more > 0) {
            let _ = write!(last, " (and {more} more)");
        }
    }
    lines
}

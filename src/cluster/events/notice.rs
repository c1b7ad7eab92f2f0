//! What one Event says.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Event, EventSource, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;

use crate::engine::Finding;
use crate::model::{Kind, Metadata};
use crate::rules::{Action, Rule};
use crate::text::Text;

/// The source of the Events, and their field manager. All replicas use the same, so they never conflict.
pub(super) const REPORTER: &str = "rolegate";
/// Kubernetes limits the message of an Event to 1,024 bytes. This leaves room for a count of further findings.
const MESSAGE_BYTES: usize = 960;

/// The `reason` of an Event, the most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(crate) enum EventReason {
    /// The object would be denied if it were created now.
    #[strum(to_string = "RuleViolation")]
    Violation,
    /// The object would be admitted with a warning.
    #[strum(to_string = "RuleWarning")]
    Warning,
    /// The rule no longer finds anything in the object.
    #[strum(to_string = "RuleSatisfied")]
    Satisfied,
}

/// What one rule finds in one stored object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Notice {
    pub(super) kind: Kind,
    pub(super) namespace: Text,
    pub(super) name: Text,
    pub(crate) uid: Text,
    pub(crate) rule: Rule,
    pub(crate) reason: EventReason,
    pub(super) message: String,
}

impl Notice {
    /// Shows the most serious of `findings`, which are all of one rule, and counts the others.
    pub(crate) fn of(kind: Kind, object: &Metadata, findings: &[Finding]) -> Option<Self> {
        let denial = findings.iter().find(|finding| finding.action == Action::Deny);
        let shown = denial.or(findings.first())?;
        let mut message = shown.to_string();
        if message.len() > MESSAGE_BYTES {
            message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
            message.push_str("...");
        }
        let more = findings.iter().map(|finding| finding.count).sum::<usize>().saturating_sub(shown.count);
        if more > 0 {
            message = format!("{message} (and {more} more)");
        }
        Some(Self {
            kind,
            namespace: object.namespace.clone(),
            name: object.name.clone(),
            uid: object.uid.clone(),
            rule: shown.rule,
            reason: if denial.is_some() { EventReason::Violation } else { EventReason::Warning },
            message,
        })
    }

    /// What the same Event says after the fault is gone. Otherwise it would show the fault for another hour.
    pub(crate) fn resolved(self) -> Self {
        let message = format!("[{}] this rule no longer finds a fault in the object", self.rule);
        Self { reason: EventReason::Satisfied, message, ..self }
    }

    pub(super) fn is_resolved(&self) -> bool {
        self.reason == EventReason::Satisfied
    }

    /// Every replica arrives at the same name, so they all update one Event.
    pub(super) fn event_name(&self) -> String {
        format!("{REPORTER}.{}.{}", self.uid, self.rule)
    }

    /// Kubernetes keeps the Events of cluster-scoped objects in the namespace `default`.
    pub(super) fn event_namespace(&self) -> &str {
        if self.kind.is_namespaced() { &self.namespace } else { "default" }
    }

    pub(super) fn event(&self, now: Timestamp) -> Event {
        Event {
            metadata: ObjectMeta { name: Some(self.event_name()), ..ObjectMeta::default() },
            // `kubectl describe` and Argo CD look for the uid as well as the name.
            involved_object: ObjectReference {
                api_version: Some(self.kind.api_version()),
                kind: Some(self.kind.name().into()),
                namespace: self.kind.is_namespaced().then(|| self.namespace.to_string()),
                name: Some(self.name.to_string()),
                uid: Some(self.uid.to_string()),
                ..ObjectReference::default()
            },
            type_: Some(if self.is_resolved() { "Normal" } else { "Warning" }.into()),
            reason: Some(self.reason.to_string()),
            message: Some(self.message.clone()),
            source: Some(EventSource { component: Some(REPORTER.into()), host: None }),
            reporting_component: Some(REPORTER.into()),
            // No replica knows when another one first saw the fault, so an Event tells only of the latest audit.
            first_timestamp: Some(Time(now)),
            last_timestamp: Some(Time(now)),
            count: Some(1),
            ..Event::default()
        }
    }
}

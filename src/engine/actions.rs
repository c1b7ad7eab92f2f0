//! Which action a fault has: its rule's, unless the config file, an exemption or the occasion says otherwise.

use super::exemption::Exemption;
use super::{Engine, Mode, Origin, Request};
use crate::model::{JudgedKind, Metadata, User};
use crate::rules::{Action, Rule, Settings, Severity};

/// Why the rules are run.
#[derive(Clone, Copy)]
pub(super) enum Occasion<'a> {
    /// To review a write.
    Review(&'a Request<'a>),
    /// To say what a change to files, made by this user, does to the objects that depend on them.
    Effects(Option<&'a User>),
    /// To say what enforcement would do about a stored object, whatever the mode.
    Audit,
}

impl<'a> Occasion<'a> {
    pub(super) fn user(self) -> Option<&'a User> {
        match self {
            Self::Review(request) => request.user,
            Self::Effects(user) => user,
            Self::Audit => None,
        }
    }

    pub(super) fn mode(self, engine: &Engine<'_>) -> Mode {
        if let Self::Audit = self { Mode::Enforce } else { engine.config.mode }
    }
}

/// What a fault leads to, before inheritance and the mode are considered.
pub(super) enum Outcome<'a> {
    Act(Action),
    /// An exemption lifts the rule, for this reason.
    Exempt(&'a str),
}

/// The actions for the faults of one object.
pub(super) struct Actions<'a> {
    settings: &'a Settings,
    occasion: Occasion<'a>,
    kind: JudgedKind,
    exemptions: Vec<&'a Exemption>,
}

impl<'a> Actions<'a> {
    /// The actions for `object`, which is the one under review or one that depends on it.
    pub(super) fn for_object(
        engine: &Engine<'a>,
        occasion: Occasion<'a>,
        kind: JudgedKind,
        object: &Metadata,
    ) -> Self {
        let applies = |exemption: &&Exemption| {
            let applies_to = |kind: JudgedKind, object| {
                exemption.applies(kind.kind(), object, occasion.user(), engine.now)
            };
            // An author chooses the written object's name, so an exemption for names alone does not pass on to dependents.
            applies_to(kind, object)
                || matches!(occasion, Occasion::Review(request)
                    if exemption.names_kind() && request.kind != kind && applies_to(request.kind, request.change.metadata()))
        };
        let exemptions = engine.config.exemptions.iter().filter(applies).collect();
        Self { settings: &engine.config.settings, occasion, kind, exemptions }
    }

    pub(super) fn outcome(&self, rule: Rule, severity: Severity) -> Outcome<'a> {
        if let Some(exemption) = self.exemptions.iter().find(|exemption| exemption.lifts(rule)) {
            return Outcome::Exempt(&exemption.reason);
        }
        let unless_configured = |action| self.settings.actions.get(&rule).copied().unwrap_or(action);
        let registration = self.kind.registration();
        let is_from_file =
            matches!(self.occasion, Occasion::Review(Request { origin: Origin::Files { .. }, .. }));
        Outcome::Act(match (rule, severity) {
            // kubectl would refuse the file.
            (Rule::UnknownField, _) if is_from_file && !registration.has_open_schema => {
                unless_configured(Action::Deny)
            }
            // The write would pass if rolegate were down, so it also passes if rolegate cannot tell.
            (Rule::CheckUnavailable, _) if registration.fails_open => {
                self.settings.action(rule).max(Action::Warn)
            }
            (_, Severity::OnlyWhenWritten) if matches!(self.occasion, Occasion::Audit) => {
                unless_configured(Action::Off)
            }
            (_, Severity::Usual | Severity::OnlyWhenWritten) => self.settings.action(rule),
            (_, Severity::ByDefault(action)) => unless_configured(action),
            (_, Severity::Harmless) => self.settings.action(rule).max(Action::Warn),
        })
    }

    /// Returns true if an ordinary fault of `rule` would deny.
    pub(super) fn could_deny(&self, rule: Rule) -> bool {
        matches!(self.outcome(rule, Severity::Usual), Outcome::Act(Action::Deny))
    }
}

impl Engine<'_> {
    /// The action for an error that stops a file before any webhook is called. The mode and exemptions do not apply.
    ///
    /// `usual` is what kubectl and the API server do about it.
    pub fn preflight_action(&self, rule: Rule, usual: Action) -> Action {
        let configured = self.config.settings.actions.get(&rule).filter(|_| rule == Rule::UnknownField);
        configured.copied().unwrap_or(usual)
    }
}

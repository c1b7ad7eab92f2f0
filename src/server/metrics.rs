//! Prometheus metrics. No label value comes from a client, so clients cannot add series.

use std::collections::BTreeMap;
use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, Registry, Result, TextEncoder,
};
use strum::VariantArray;

use super::Parts;
use super::refusal::RefusalReason;
use super::routes::Webhook;
use super::wire::{Operation, Review};
use crate::engine::{Leniency, Verdict};
use crate::model::{JudgedKind, Kind};
use crate::rules::{Action, Rule};

const BUCKETS: [f64; 16] =
    [25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0];

/// How many stored objects break each rule.
pub(super) type Violations = BTreeMap<(Kind, Rule, Action), i64>;

pub(super) struct Metrics {
    registry: Registry,
    reviews: IntCounterVec,
    duration: HistogramVec,
    rejections: IntCounterVec,
    warnings: IntCounterVec,
    would_deny: IntCounterVec,
    exemptions: IntCounterVec,
    labels_injected: IntCounterVec,
    bad_requests: IntCounterVec,
    live_checks: IntCounterVec,
    events: IntCounterVec,
    violations: IntGaugeVec,
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, collector: Result<C>) -> Result<C> {
    let collector = collector?;
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}

fn counter(registry: &Registry, name: &str, labels: &[&str], help: &str) -> Result<IntCounterVec> {
    register(registry, IntCounterVec::new(Opts::new(name, help).namespace("rolegate"), labels))
}

fn gauge(registry: &Registry, name: &str, labels: &[&str], help: &str) -> Result<IntGaugeVec> {
    register(registry, IntGaugeVec::new(Opts::new(name, help).namespace("rolegate"), labels))
}

/// Each judged kind with the rules on its own objects.
fn rules_by_kind() -> impl Iterator<Item = (Kind, Rule)> {
    Rule::VARIANTS.iter().flat_map(|rule| rule.kinds().iter().map(|kind| (*kind, *rule)))
}

/// Each judged kind with the rules that can fire when it is written. That includes the rules on its dependents.
fn rules_by_written_kind() -> impl Iterator<Item = (Kind, Rule)> {
    let through_dependents = JudgedKind::VARIANTS.iter().flat_map(|&written| {
        let dependent = written.dependent_kind().map(JudgedKind::kind);
        let rules = rules_by_kind().filter(move |(kind, _)| Some(*kind) == dependent);
        rules.map(move |(_, rule)| (written.kind(), rule))
    });
    rules_by_kind().chain(through_dependents)
}

fn flag(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

fn verdict_label(is_allowed: bool) -> &'static str {
    if is_allowed { "allowed" } else { "denied" }
}

fn result_label(was_answered: bool) -> &'static str {
    if was_answered { "answered" } else { "failed" }
}

fn event_label(was_written: bool) -> &'static str {
    if was_written { "written" } else { "failed" }
}

impl Metrics {
    pub(super) fn new() -> Result<Self> {
        let all = &Registry::new();
        #[cfg(target_os = "linux")]
        all.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        gauge(all, "build_info", &["version"], "Always 1.")?
            .with_label_values(&[env!("CARGO_PKG_VERSION")])
            .set(1);
        let duration = HistogramOpts::new(
            "rolegate_review_duration_seconds",
            "Time from a complete request to its answer.",
        );
        let by_rule = &["kind", "rule"];
        let metrics = Self {
            reviews: counter(
                all,
                "reviews_total",
                &["webhook", "kind", "operation", "verdict", "dry_run"],
                "Reviews answered.",
            )?,
            duration: register(
                all,
                HistogramVec::new(duration.buckets(BUCKETS.into()), &["webhook", "kind"]),
            )?,
            rejections: counter(
                all,
                "rejections_total",
                &["kind", "rule", "dry_run"],
                "Reviews that a rule denied.",
            )?,
            warnings: counter(all, "warnings_total", by_rule, "Reviews that a rule warned about.")?,
            would_deny: counter(
                all,
                "would_deny_total",
                by_rule,
                "Reviews that a rule would have denied outside audit mode.",
            )?,
            exemptions: counter(
                all,
                "exemptions_total",
                by_rule,
                "Reviews in which an exemption lifted a rule.",
            )?,
            labels_injected: counter(all, "labels_injected_total", &["kind"], "Default labels added.")?,
            bad_requests: counter(
                all,
                "bad_requests_total",
                &["reason"],
                "Requests and connections refused without a review.",
            )?,
            live_checks: counter(
                all,
                "live_checks_total",
                &["result"],
                "Rounds of queries that reviews sent to the API server.",
            )?,
            events: counter(all, "events_total", &["result"], "Attempts to write a Kubernetes Event.")?,
            violations: gauge(
                all,
                "violations",
                &["kind", "rule", "action"],
                "Stored objects that break a rule now.",
            )?,
            registry: all.clone(),
        };
        metrics.start_at_zero();
        Ok(metrics)
    }

    /// Creates the usual series in advance, because `increase()` misses the first event of one that begins at 1.
    fn start_at_zero(&self) {
        for (kind, rule) in rules_by_written_kind() {
            for dry_run in [false, true] {
                self.rejections.with_label_values(&[kind.name(), rule.id(), flag(dry_run)]);
            }
            for counter in [&self.warnings, &self.would_deny, &self.exemptions] {
                counter.with_label_values(&[kind.name(), rule.id()]);
            }
        }
        for kind in JudgedKind::VARIANTS.iter().map(|kind| kind.name()) {
            self.labels_injected.with_label_values(&[kind]);
            for &webhook in Webhook::VARIANTS {
                self.duration.with_label_values(&[webhook.into(), kind]);
            }
            for operation in [Operation::Create, Operation::Update, Operation::Delete] {
                for (webhook, is_allowed) in
                    [(Webhook::Mutate, true), (Webhook::Validate, true), (Webhook::Validate, false)]
                {
                    self.reviews.with_label_values(&[
                        webhook.into(),
                        kind,
                        operation.into(),
                        verdict_label(is_allowed),
                        flag(false),
                    ]);
                }
            }
        }
        for &reason in RefusalReason::VARIANTS {
            self.bad_requests.with_label_values(&[<&str>::from(reason)]);
        }
        for has_worked in [false, true] {
            self.live_checks.with_label_values(&[result_label(has_worked)]);
            self.events.with_label_values(&[event_label(has_worked)]);
        }
    }

    pub(super) fn count_review(
        &self,
        webhook: Webhook,
        review: &Review<'_>,
        verdict: &Verdict,
        labels_added: usize,
        took: Duration,
    ) {
        let (kind, dry_run) = (review.kind.map_or("other", JudgedKind::name), flag(review.dry_run));
        let outcome = verdict_label(verdict.is_allowed());
        self.reviews
            .with_label_values(&[webhook.into(), kind, review.operation.into(), outcome, dry_run])
            .inc();
        self.duration.with_label_values(&[webhook.into(), kind]).observe(took.as_secs_f64());
        for rule in verdict.rules_with(Action::Deny) {
            self.rejections.with_label_values(&[kind, rule.id(), dry_run]).inc();
        }
        for rule in verdict.rules_with(Action::Warn) {
            self.warnings.with_label_values(&[kind, rule.id()]).inc();
            if verdict.findings.iter().any(|it| it.rule == rule && it.leniency == Some(Leniency::AuditMode)) {
                self.would_deny.with_label_values(&[kind, rule.id()]).inc();
            }
        }
        for (rule, _) in &verdict.exempted {
            self.exemptions.with_label_values(&[kind, rule.id()]).inc();
        }
        if labels_added > 0 {
            self.labels_injected.with_label_values(&[kind]).inc_by(labels_added as u64);
        }
    }

    pub(super) fn count_bad_request(&self, reason: RefusalReason) {
        self.bad_requests.with_label_values(&[<&str>::from(reason)]).inc();
    }

    pub(super) fn count_live_check(&self, was_answered: bool) {
        self.live_checks.with_label_values(&[result_label(was_answered)]).inc();
    }

    pub(super) fn count_event(&self, was_written: bool) {
        self.events.with_label_values(&[event_label(was_written)]).inc();
    }

    pub(super) fn set_violations(&self, violations: &Violations) {
        for (kind, rule) in rules_by_kind() {
            for action in [Action::Deny, Action::Warn] {
                let objects = violations.get(&(kind, rule, action)).copied().unwrap_or_default();
                self.violations.with_label_values(&[kind.name(), rule.id(), action.into()]).set(objects);
            }
        }
    }

    /// The text of a scrape.
    pub(super) fn render(&self, parts: &Parts) -> Result<String> {
        TextEncoder::new().encode_to_string(&[self.registry.gather(), readings(parts)?.gather()].concat())
    }
}

/// Reads the state of the server's parts at each scrape, so that none of them needs to know about metrics.
fn readings(Parts { config, store, identity, dropped_log_lines, .. }: &Parts) -> Result<Registry> {
    let now = Registry::new();
    let objects = gauge(&now, "catalog_objects", &["kind"], "Objects in the catalog.")?;
    let synced = gauge(
        &now,
        "catalog_synced",
        &["kind"],
        "0 while the kind is loading or its watch is not proved to be alive.",
    )?;
    let catalog = store.catalog();
    for &kind in Kind::VARIANTS {
        objects.with_label_values(&[kind.name()]).set(catalog.count(kind).try_into().unwrap_or(i64::MAX));
        synced.with_label_values(&[kind.name()]).set(store.is_up_to_date(kind).into());
    }
    let failures =
        counter(&now, "reload_failures_total", &["source"], "Reloads that kept the last good version.")?;
    let failing = gauge(&now, "reload_failing", &["source"], "1 while the last reload has failed.")?;
    for (source, count, is_failing) in [
        ("config", config.reload_failures(), config.reload_failing()),
        ("certificate", identity.reload_failures(), identity.reload_failing()),
    ] {
        failures.with_label_values(&[source]).inc_by(count);
        failing.with_label_values(&[source]).set(is_failing.into());
    }
    counter(
        &now,
        "log_lines_dropped_total",
        &[],
        "Log lines dropped because standard error was not read in time.",
    )?
    .with_label_values::<&str>(&[])
    .inc_by(dropped_log_lines.dropped_lines() as u64);
    if let Some(expiry) = identity.expires_at() {
        let gauge =
            gauge(&now, "certificate_expiry_timestamp_seconds", &[], "When the served certificate expires.")?;
        gauge.with_label_values::<&str>(&[]).set(expiry.as_second());
    }
    Ok(now)
}

//! Changes to MetricSources, and filters on their fields.

use rolegate::visibility::gain::Cause;
use serde_json::{Value, json};

use super::fixtures::{allow, described, gains, listing, with};
use crate::support::objects::metric_source;

fn source() -> Value {
    with(metric_source("pvc", &["class"]), "aggregations", json!([{"name": "total", "function": "count"}]))
}

fn filtering(lists: Value) -> Value {
    listing(allow("a", 1, "g", "^a$"), "pvc", json!({"fields": {"class": lists}}))
}

#[test]
fn a_renamed_field_no_longer_hides_anything() {
    let policy = filtering(json!({"denied": ["secret"]}));
    assert_eq!(
        described(&[policy.clone(), source()], &[policy, with(source(), "fields/0/name", "tier")]),
        [r#"type "pvc" by a: group "g" on cluster "a", field "class" = "secret""#]
    );
}

#[test]
fn a_new_source_shows_its_type_and_aggregations() {
    let policy = listing(allow("a", 1, "g", "^a$"), "pvc", json!({}));
    assert_eq!(
        described(std::slice::from_ref(&policy), &[policy.clone(), source()]),
        [
            r#"type "pvc" by a: group "g" on cluster "a""#,
            r#"aggregation "total" of type "pvc" by a: group "g" on cluster "a""#
        ]
    );
}

#[test]
fn a_source_that_means_something_else_is_unproven_if_its_type_is_shown() {
    let policy = filtering(json!({"denied": ["secret"]}));
    for (path, value, cause) in [
        ("fields/0/path", json!("spec.other"), Cause::FieldRedefined("class".into())),
        ("source/kind", json!("Secret"), Cause::OtherResources),
        ("aggregations/0/groupBy", json!("class"), Cause::AggregationRedefined("total".into())),
        ("rbac/filterAggregations", json!(false), Cause::UnfilteredAggregations),
    ] {
        let changed = with(source(), path, value);
        assert!(gains(&[source()], std::slice::from_ref(&changed)).is_empty(), "{path}");
        let found = gains(&[policy.clone(), source()], &[policy.clone(), changed]).unproven;
        assert_eq!(Vec::from_iter(found.into_iter().map(|it| (it.name, it.cause))), [("pvc".into(), cause)]);
    }
}

#[test]
fn a_change_to_a_type_with_two_sources_is_unproven() {
    let twin = with(metric_source("twin", &[]), "rbac/resourceTypeName", "pvc");
    let side = |denied| [filtering(json!({"denied": denied})), source(), twin.clone()];
    assert_eq!(gains(&side(["a"]), &side(["b"])).unproven[0].cause, Cause::AmbiguousType("pvc".into()));
}

#[test]
fn only_values_that_a_field_can_have_count() {
    for (field_type, impossible, possible) in
        [("integer", "1000000", "1e+06"), ("float", "0.50", "0.5"), ("boolean", "True", "true")]
    {
        let side =
            |denied| [filtering(json!({"denied": denied})), with(source(), "fields/0/type", field_type)];
        let old = side(vec![impossible, possible]);
        assert!(gains(&old, &side(vec![possible])).is_empty(), "{field_type}");
        assert_eq!(gains(&old, &side(vec![impossible])).shown[0].example.fields["class"], possible);
    }
}

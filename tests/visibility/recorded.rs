//! `access` against the answers that ClusterPulse's own engine gave.

use std::collections::BTreeSet;
use std::fs;

use rolegate::catalog::Catalog;
use rolegate::model::{AnyObject, Map, Moment, User};
use rolegate::preview::access::{AccessQuery, Resource, Seen, answer};
use rolegate::text::Text;
use serde_json::Value;

use crate::support::corpus;

pub fn catalog_of<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Catalog {
    let mut catalog = Catalog::of_files();
    for object in objects {
        catalog
            .insert(AnyObject::parse(object["kind"].as_str().unwrap().parse().unwrap(), &object.to_string()));
    }
    catalog
}

/// Reads a question in the form of the recorded ones.
pub fn question(asked: &Value) -> (User, AccessQuery) {
    let text = |value: &Value| value.as_str().map(Text::from);
    let map = |value: &Value| -> Map<Text> {
        let entries = value.as_object().into_iter().flatten();
        entries
            .map(|(key, value)| (key.into(), text(value).unwrap_or_else(|| value.to_string().into())))
            .collect()
    };
    let groups = asked["groups"].as_array().into_iter().flatten().filter_map(text).collect();
    let query = AccessQuery {
        cluster: text(&asked["cluster"]).unwrap(),
        cluster_labels: map(&asked["clusterLabels"]),
        type_name: text(&asked["type"]),
        resource: Resource {
            namespace: text(&asked["namespace"]),
            name: text(&asked["name"]),
            fields: map(&asked["fields"]),
            labels: map(&asked["labels"]),
        },
        policy_namespace: None,
        now: Moment::parse("2030-01-01T00:00:00Z").unwrap(),
    };
    (User { name: text(&asked["user"]).unwrap_or_default(), groups }, query)
}

#[test]
fn agrees_with_every_answer_in_the_corpus() {
    let read = |name: &str| fs::read_to_string(corpus("clusterpulse").join(name)).unwrap();
    let sources: Value = serde_json::from_str(&read("metricsources.json")).unwrap();
    let (mut answers, mut with_aggregations) = (0, 0);
    for (number, line) in read("answers.jsonl").lines().enumerate() {
        let set: Value = serde_json::from_str(line).unwrap();
        let catalog = catalog_of(
            [&sources["items"], &set["policies"]].into_iter().flat_map(|it| it.as_array().unwrap()),
        );
        for recorded in set["questions"].as_array().unwrap() {
            let (user, query) = question(recorded);
            let answer = answer(&user, &[], &query, &catalog).unwrap();
            let of_type = answer.types.first().filter(|_| query.type_name.is_some());
            let expected = if recorded["visible"] == true { Seen::Visible } else { Seen::Hidden };
            let verdict = of_type.map_or(&answer.cluster, |it| &it.explanation).verdict;
            assert_eq!(verdict, expected, "line {}: {recorded}\n{answer:#?}", number + 1);
            if let Some(names) = recorded.get("aggregations") {
                let names =
                    BTreeSet::from_iter(names.as_array().into_iter().flatten().filter_map(Value::as_str));
                assert_eq!(
                    BTreeSet::from_iter(of_type.unwrap().shown_aggregations()),
                    names,
                    "line {}",
                    number + 1
                );
                with_aggregations += 1;
            }
            answers += 1;
        }
    }
    assert!(
        answers > 1_000 && with_aggregations > 50,
        "{answers} answers, {with_aggregations} with aggregations"
    );
}

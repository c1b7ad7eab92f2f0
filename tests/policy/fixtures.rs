//! Short ways to write policies and MetricSources.

use serde_json::{Value, json};

use crate::engine::world::{World, policy};
use crate::support::objects::metric_source;
use crate::support::yaml;

/// An Allow for the group `team`. Its rules are written as `SELECTOR ENTRY, ENTRY; SELECTOR ...`, where a selector
/// is a list of names in brackets or else a pattern.
pub fn with_rules(rules: &str) -> Value {
    let rule = |text: &str| {
        let (selector, entries) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let selector = if selector.starts_with('[') {
            json!({"matchNames": yaml(selector)})
        } else {
            json!({"matchPattern": selector})
        };
        json!({"selector": selector, "resources": yaml(&format!("[{entries}]"))})
    };
    let mut object = policy("");
    object["spec"]["scope"]["clusters"]["rules"] =
        rules.split(';').filter(|text| !text.is_empty()).map(rule).collect();
    object
}

/// `object` with these fields merged into its `spec`.
pub fn with(mut object: Value, fields: &str) -> Value {
    json_patch::merge(&mut object["spec"], &yaml(&format!("{{{fields}}}")));
    object
}

pub fn named(mut object: Value, name: &str) -> Value {
    object["metadata"]["name"] = name.into();
    object
}

/// An entry for `type_name` with these filters.
pub fn filtering(type_name: &str, filters: &str) -> String {
    format!("{{type: {type_name}, visibility: filtered, filters: {{{filters}}}}}")
}

/// The type `disk`, with the filterable fields `tier` (text), `size` (a quantity), `ready` (a boolean) and `cost`
/// (computed), and the aggregations `count` and `total`.
pub fn disks() -> Value {
    with(
        metric_source("disk", &["tier", "size", "ready", "cost"]),
        "fields: [{name: tier, path: spec.tier}, {name: size, path: spec.size, type: quantity}, \
                  {name: ready, path: status.ready, type: boolean}], \
         computed: [{name: cost, expression: 'size * 2'}], \
         aggregations: [{name: count, function: count}, {name: total, function: sum, field: size}]",
    )
}

pub fn world() -> World {
    World::new().storing(&[disks()])
}

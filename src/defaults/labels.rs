use std::collections::BTreeMap;

use json_patch::PatchOperation;
use serde_json::json;

use super::set;
use crate::model::{Kind, Metadata, labels};
use crate::text::Text;

/// The level of a role that names none, unless the config file gives another.
pub(crate) const DEFAULT_LEVEL: &str = "namespace";

/// The labels that each kind gets: the built-in ones, with those configured added or in their place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DefaultLabels(pub BTreeMap<Kind, BTreeMap<Text, Text>>);

impl DefaultLabels {
    /// The labels to add to `new`. One that an update drops comes back with the value it had in `old`.
    pub(crate) fn missing_of<'a>(
        &'a self,
        kind: Kind,
        built_in: BuiltInLabels,
        new: &'a Metadata,
        old: Option<&'a Metadata>,
    ) -> BTreeMap<&'a str, &'a str> {
        // Dropping `official` is how a role is made custom, so that one does not come back.
        let before = |key: &str| old.filter(|_| key != labels::OFFICIAL).and_then(|old| old.label(key));
        let configured = self.0.get(&kind);
        let module = (new.label(labels::MODULE).or(before(labels::MODULE)))
            .or_else(|| Some(configured?.get(labels::MODULE)?.as_str()));
        let mut defaults = built_in(&new.name, module);
        defaults.extend(
            configured.into_iter().flatten().map(|(key, value)| (key.as_str(), Some(value.as_str()))),
        );
        let absent = defaults.into_iter().filter(|(key, _)| new.label(key).is_none());
        absent
            .filter_map(|(key, default)| {
                Some((key, before(key).or(default).filter(|it| labels::is_value(it))?))
            })
            .collect()
    }
}

/// Each default label's key, and its value where one can be worked out.
type Values<'a> = BTreeMap<&'a str, Option<&'a str>>;

/// Gives the default labels of one kind, from an object's name and its module label.
pub(crate) type BuiltInLabels = for<'a> fn(&'a str, Option<&'a str>) -> Values<'a>;

pub(crate) fn role_labels<'a>(_name: &'a str, _module: Option<&'a str>) -> Values<'a> {
    [(labels::LEVEL, Some(DEFAULT_LEVEL)), (labels::OFFICIAL, Some("false"))].into()
}

pub(crate) fn function_labels<'a>(name: &'a str, module: Option<&'a str>) -> Values<'a> {
    let (named_module, function) = name.split_once('-').unzip();
    let product = match module.or(named_module) {
        Some("acp") => Some("console-acp"),
        Some("asm") => Some("console-asm"),
        Some("devops") => Some("console-devops"),
        _ => None,
    };
    [(labels::MODULE, named_module), (labels::FUNCTION, function), (labels::PRODUCT, product)].into()
}

pub(crate) fn policy_labels<'a>(_name: &'a str, _module: Option<&'a str>) -> Values<'a> {
    [(labels::PART_OF, Some("clusterpulse"))].into()
}

/// The operations that add `missing` to an object with this metadata.
pub(crate) fn label_patch(metadata: &Metadata, missing: &BTreeMap<&str, &str>) -> Vec<PatchOperation> {
    if metadata.labels.is_none() && !missing.is_empty() {
        // `add` creates no parents.
        return vec![set(["metadata", "labels"], json!(missing))];
    }
    missing.iter().map(|(key, value)| set(["metadata", "labels", key], json!(value))).collect()
}

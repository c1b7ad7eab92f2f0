//! The rules for a MetricSource.

use super::{Check, Comparison, Fault, Judged, Write};
use crate::model::{JudgedKind, MetricSource, Registration, SourceSpec, id};
use crate::text::Text;

impl Judged for SourceSpec {
    const REGISTRATION: Registration = Registration::USUAL;
    const DEPENDENT_KIND: Option<JudgedKind> = Some(JudgedKind::MonitorAccessPolicy);

    fn check(_source: &MetricSource, _check: &mut Check<'_>) {}

    fn tolerance<'a>(_: Comparison<'a, Self>, _: Vec<Fault>) -> impl FnMut(&Fault, bool) -> bool + 'a {
        |_: &Fault, was_stored| was_stored
    }

    fn dependents(write: &Write<'_, Self>, check: &mut Check<'_>) -> Vec<Text> {
        let Some(policies) = check.catalog.policies() else { return Vec::new() };
        let types = write.versions().filter_map(|it| Some((&it.metadata.namespace, it.spec.type_name()?)));
        let listing = types.flat_map(|(namespace, name)| policies.listing(namespace, name));
        listing.map(|policy| id(&policy.metadata.namespace, policy.name())).collect()
    }
}

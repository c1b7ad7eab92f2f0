//! The rules for policies and MetricSources.

//! What ClusterPulse shows.

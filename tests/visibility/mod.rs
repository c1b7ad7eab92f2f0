//! What ClusterPulse shows, and what a change adds to it.

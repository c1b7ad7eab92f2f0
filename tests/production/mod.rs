//! The chart on a real API server, with local processes for its pods.

mod certificates;
mod chart;
mod dist;
mod lifecycle;
mod manual;
mod monitoring;
mod outage;
mod registration;
mod rollout;
mod schema;
mod shutdown;
mod stand_in;
mod user_namespaces;

//! rolegate behind a real kube-apiserver, registered with the configurations that it ships.

mod audit;
mod ban;
mod catalog;
mod corpus;
mod demo;
mod denials;
mod escalation;
mod freshness;
mod gitops;
mod labels;
mod monitoring;
mod outage;
mod relay;
mod stack;
mod way_out;

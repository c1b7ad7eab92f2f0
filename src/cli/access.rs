//! `rolegate access`: what a user sees in ClusterPulse.

use std::process::ExitCode;

use jiff::Timestamp;

use super::layout::{Output, columns, pair, word};
use super::sources::Sources;
use crate::model::{Moment, User};
use crate::preview::access::{self, Answer, Decision, Question, Resource, TypeAnswer, Verdict};
use crate::text::Text;

/// Show what a user sees under the access policies, and what decided it
///
/// Exits with 1 if the type or resource asked about is hidden or, with no type, if the cluster is.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("who").required(true).multiple(true))]
pub struct Args {
    /// A built-in type, or a MetricSource's resourceTypeName. Without one, every visible type is listed
    #[arg(value_name = "TYPE")]
    type_name: Option<Text>,
    /// The user; a service account is system:serviceaccount:NAMESPACE:NAME
    #[arg(long = "as", value_name = "USER", group = "who")]
    user: Option<Text>,
    /// One of the user's groups
    #[arg(long = "as-group", value_name = "GROUP", group = "who")]
    groups: Vec<Text>,
    /// The monitored cluster, by its name in ClusterPulse
    #[arg(long, value_name = "CLUSTER")]
    on: Text,
    /// One of that cluster's labels
    #[arg(long = "cluster-label", value_name = "KEY=VALUE", value_parser = pair)]
    cluster_labels: Vec<(Text, Text)>,
    /// The resource's namespace
    #[arg(long, short, requires = "type_name")]
    namespace: Option<Text>,
    /// The resource's name
    #[arg(long, requires = "type_name")]
    name: Option<Text>,
    /// One of the resource's fields, for a custom type
    #[arg(long = "field", value_name = "KEY=VALUE", value_parser = pair, requires = "type_name")]
    fields: Vec<(Text, Text)>,
    /// One of the resource's labels, for a built-in type
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = pair, requires = "type_name")]
    labels: Vec<(Text, Text)>,
    /// The namespace that ClusterPulse runs in [default: the only one that holds policies]
    #[arg(long, value_name = "NAMESPACE")]
    policy_namespace: Option<Text>,
    /// When the user looks, in RFC 3339 [default: now]
    #[arg(long, value_name = "TIME")]
    at: Option<Timestamp>,
    #[command(flatten)]
    sources: Sources,
    /// How to print the answer
    #[arg(long, short, default_value = "table")]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let question = Question {
        user: User { name: args.user.unwrap_or_default(), groups: args.groups },
        cluster: args.on,
        cluster_labels: args.cluster_labels.into_iter().collect(),
        type_name: args.type_name,
        resource: Resource {
            namespace: args.namespace,
            name: args.name,
            fields: args.fields.into_iter().collect(),
            labels: args.labels.into_iter().collect(),
        },
        policy_namespace: args.policy_namespace,
        now: Moment::from(args.at.unwrap_or_else(Timestamp::now)),
    };
    let answer = access::answer(&question, &args.sources.load()?)?;
    args.output.print(&answer, |answer| table(&question, answer))?;
    let asked = answer.types.first().filter(|_| question.type_name.is_some());
    let verdict = asked.map_or(&answer.cluster, |asked| &asked.decision).verdict;
    Ok(ExitCode::from(u8::from(verdict == Verdict::Hidden)))
}

fn table(question: &Question, answer: &Answer) -> String {
    let mut blocks = vec![decided(&format!("cluster {}", word(&question.cluster)), &answer.cluster)];
    if question.type_name.is_some() {
        blocks.extend(answer.types.iter().flat_map(one_type));
    } else if !answer.types.is_empty() {
        let rows = answer.types.iter().map(|TypeAnswer { name, decision, .. }| {
            let policy = word(decision.policy.as_deref().unwrap_or_default()).to_string();
            [word(name).to_string(), decision.verdict.to_string(), policy, decision.reason.clone()]
        });
        blocks.push(columns(["TYPE", "VERDICT", "POLICY", "WHY"], rows));
    }
    if !answer.policies.is_empty() {
        let rows = answer.policies.iter().map(|trial| {
            let (name, effect) = (word(&trial.name).to_string(), word(&trial.effect).to_string());
            [name, trial.priority.to_string(), effect, trial.standing.to_string()]
        });
        blocks.push(columns(["POLICY", "PRIORITY", "EFFECT", "STANDING"], rows));
    }
    if !answer.notes.is_empty() {
        let notes = answer.notes.iter().map(|note| format!("note: [{}] {}", note.id, note.message));
        blocks.push(Vec::from_iter(notes).join("\n"));
    }
    blocks.join("\n\n")
}

fn one_type(answer: &TypeAnswer) -> Vec<String> {
    let mut blocks = vec![decided(&word(&answer.name).to_string(), &answer.decision)];
    if !answer.filters.is_empty() {
        let rows =
            answer.filters.iter().map(|it| [it.filter.clone(), it.outcome.to_string(), it.reason.clone()]);
        blocks.push(columns(["FILTER", "OUTCOME", "WHY"], rows));
    }
    if !answer.aggregations.is_empty() {
        let values = match answer.recomputed {
            Some(true) => "recomputed from the resources that the user sees",
            _ => "over all resources, hidden ones too",
        };
        let rows = answer.aggregations.iter().map(|it| {
            let (verdict, values) =
                if it.visible { (Verdict::Visible, values) } else { (Verdict::Hidden, "") };
            [word(&it.name).to_string(), verdict.to_string(), it.reason.into(), values.into()]
        });
        blocks.push(columns(["AGGREGATION", "VERDICT", "WHY", "VALUES"], rows));
    }
    blocks
}

fn decided(subject: &str, Decision { verdict, policy, path, reason }: &Decision) -> String {
    let place = policy.iter().zip(path).map(|(policy, path)| format!("\n  by {} at {path}", word(policy)));
    format!("{subject}: {verdict}: {reason}{}", String::from_iter(place))
}

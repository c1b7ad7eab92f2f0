//! `rolegate access`: what a user sees in ClusterPulse, and who can see something.

use std::process::ExitCode;

use jiff::Timestamp;
use serde::Serialize;

use super::layout::{Output, columns, pair, word, words};
use super::sources::{ClusterReader, Sources};
use crate::model::{Moment, User};
use crate::preview::access::{self, AccessQuery, Answer, Explanation, Resource, Seen, TypeAnswer, Viewers};
use crate::text::Text;

/// Show what a user sees in ClusterPulse and what decided it, or who can see something
///
/// Without --as and --as-group, it lists the users and groups that can see the cluster or the type.
///
/// The exit code is 1 if the type or resource is hidden, or if no type is given and the cluster is hidden. For a
/// list of users and groups, it is 1 if the list is empty.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in type, or a MetricSource's resourceTypeName. Without one, every visible type is listed
    #[arg(value_name = "TYPE")]
    type_name: Option<Text>,
    /// The user. Write a service account as system:serviceaccount:NAMESPACE:NAME
    #[arg(long = "as", value_name = "USER")]
    user: Option<Text>,
    /// One of the user's groups. With --cluster, the user's OpenShift groups are added
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<Text>,
    /// The monitored cluster, by its name in ClusterPulse
    #[arg(long, value_name = "CLUSTER")]
    on: Text,
    /// One of that cluster's labels. ClusterPulse ignores them, so they only affect the notes
    #[arg(long = "cluster-label", value_name = "KEY=VALUE", value_parser = pair)]
    cluster_labels: Vec<(Text, Text)>,
    /// The resource's namespace, or * for a cluster-wide operator
    #[arg(long, short, requires = "type_name")]
    namespace: Option<Text>,
    /// The resource's name
    #[arg(long, requires = "type_name")]
    name: Option<Text>,
    /// One of the resource's fields, for a custom type
    #[arg(long = "field", value_name = "KEY=VALUE", value_parser = pair, requires = "type_name")]
    fields: Vec<(Text, Text)>,
    /// One of the resource's labels. ClusterPulse keeps labels only for nodes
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

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let query = AccessQuery {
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
    let reader = args.sources.open_cluster()?;
    let catalog = reader.as_ref().map_or_else(|| args.sources.load_files(), ClusterReader::catalog)?;
    if args.user.is_none() && args.groups.is_empty() {
        let viewers = access::viewers(&query, &catalog)?;
        args.output.print(&viewers, |viewers| viewers_table(&query, viewers))?;
        return Ok(ExitCode::from(u8::from(viewers.subjects.is_empty())));
    }

    let groups = args.user.as_deref().map(|user| GroupLookup::of(user, reader.as_ref()));
    let user = User { name: args.user.unwrap_or_default(), groups: args.groups };
    let looked_up = groups.as_ref().map_or(&[][..], |groups| &groups.found);
    let report = UserReport { answer: access::answer(&user, looked_up, &query, &catalog)?, groups };
    args.output.print(&report, |report| user_table(&query, report))?;
    let asked = report.answer.types.first().filter(|_| query.type_name.is_some());
    let verdict = asked.map_or(&report.answer.cluster, |asked| &asked.explanation).verdict;
    Ok(ExitCode::from(u8::from(verdict == Seen::Hidden)))
}

#[derive(Serialize)]
struct UserReport {
    #[serde(flatten)]
    answer: Answer,
    /// It is absent if only groups were asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<GroupLookup>,
}

/// The groups that OpenShift has for the user.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GroupLookup {
    looked_up: bool,
    found: Vec<Text>,
    /// Why they were not looked up.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl GroupLookup {
    fn of(user: &str, reader: Option<&ClusterReader>) -> Self {
        let missing = |reason| Self { looked_up: false, found: Vec::new(), reason: Some(reason) };
        match reader.map(|reader| reader.groups_of(user)) {
            Some(Ok(found)) => {
                Self { looked_up: true, found: found.into_iter().map(Text::from).collect(), reason: None }
            }
            Some(Err(error)) => missing(error.to_string()),
            None => missing("that needs --cluster".to_owned()),
        }
    }

    fn sentence(&self) -> String {
        match &self.reason {
            Some(reason) => {
                format!("the user's groups were not looked up: {reason}; give them with --as-group")
            }
            None if self.found.is_empty() => "the user is in no OpenShift group".to_owned(),
            None => format!("the user's OpenShift groups are {}", words(&self.found)),
        }
    }
}

fn user_table(query: &AccessQuery, UserReport { answer, groups }: &UserReport) -> String {
    let mut blocks = vec![explained(&format!("cluster {}", word(&query.cluster)), &answer.cluster)];
    if query.type_name.is_some() {
        blocks.extend(answer.types.iter().flat_map(one_type));
    } else if !answer.types.is_empty() {
        let rows = answer.types.iter().map(|it| {
            let [verdict, policy, why] = cells(&it.explanation);
            [word(&it.name).to_string(), verdict, policy, why]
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
    let notes = answer.notes.iter().map(|note| format!("note: [{}] {}", note.id, note.message));
    let groups = groups.iter().map(|groups| format!("groups: {}", groups.sentence()));
    with_last_lines(blocks, notes.chain(groups), &answer.hints)
}

fn viewers_table(query: &AccessQuery, viewers: &Viewers) -> String {
    let cluster = format!("cluster {}", word(&query.cluster));
    let topic =
        query.type_name.as_ref().map_or(cluster.clone(), |name| format!("{} on {cluster}", word(name)));
    if viewers.subjects.is_empty() {
        return with_last_lines(vec![format!("no user or group alone can see {topic}")], [], &viewers.hints);
    }
    let rows = viewers.subjects.iter().map(|it| {
        let [verdict, policy, why] = cells(&it.explanation);
        [it.kind.to_owned(), word(&it.name).to_string(), verdict, policy, why]
    });
    let blocks =
        vec![format!("who can see {topic}:"), columns(["KIND", "NAME", "VERDICT", "POLICY", "WHY"], rows)];
    let caveat =
        "Each user and group is judged alone. For a member of several groups, give --as and --as-group.";
    with_last_lines(blocks, [caveat.to_owned()], &viewers.hints)
}

fn with_last_lines(
    mut blocks: Vec<String>,
    lines: impl IntoIterator<Item = String>,
    hints: &[String],
) -> String {
    let lines = Vec::from_iter(lines.into_iter().chain(hints.iter().map(|hint| format!("hint: {hint}"))));
    blocks.extend((!lines.is_empty()).then(|| lines.join("\n")));
    blocks.join("\n\n")
}

fn one_type(answer: &TypeAnswer) -> Vec<String> {
    let mut blocks = vec![explained(&word(&answer.name).to_string(), &answer.explanation)];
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
            let (verdict, values) = if it.visible { (Seen::Visible, values) } else { (Seen::Hidden, "") };
            [word(&it.name).to_string(), verdict.to_string(), it.reason.into(), values.into()]
        });
        blocks.push(columns(["AGGREGATION", "VERDICT", "WHY", "VALUES"], rows));
    }
    blocks
}

/// The verdict, the policy and the reason.
fn cells(explanation: &Explanation) -> [String; 3] {
    let policy = word(explanation.policy.as_deref().unwrap_or_default()).to_string();
    [explanation.verdict.to_string(), policy, reason(explanation)]
}

fn reason(explanation: &Explanation) -> String {
    let caveat =
        if explanation.depends_on_order { " (depends on the order of equal priorities)" } else { "" };
    format!("{}{caveat}", explanation.reason)
}

fn explained(topic: &str, explanation: &Explanation) -> String {
    let place = explanation.policy.iter().zip(&explanation.path);
    let place = String::from_iter(place.map(|(policy, path)| format!("\n  by {} at {path}", word(policy))));
    format!("{topic}: {}: {}{place}", explanation.verdict, reason(explanation))
}

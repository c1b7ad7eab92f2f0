//! Stands in for the kubelet. The arguments, volumes and token of a pod all come from the stored Deployment.

use serde_json::Value;

use super::release::decode;
use super::{NAMESPACE, Release};
use crate::support::{Process, Rolegate, rolegate_command};

pub struct PodSpec {
    /// The container's arguments. The listen addresses are replaced by free ports on loopback.
    arguments: Vec<String>,
    /// The mounted files, by their path in the container.
    files: Vec<(String, String)>,
    kubeconfig: std::path::PathBuf,
}

impl PodSpec {
    pub fn read(release: &Release) -> Self {
        let path = format!("/apis/apps/v1/namespaces/{NAMESPACE}/deployments/rolegate");
        let deployment = release.plane.api().get(&path).success().json();
        let pod = &deployment["spec"]["template"]["spec"];
        let container = &pod["containers"][0];
        let variable = &container["env"][0];
        assert_eq!(variable["valueFrom"]["fieldRef"]["fieldPath"], "metadata.namespace");

        let arguments = list(&container["args"]).map(text).map(|argument| match argument.split_once('=') {
            Some((flag @ ("--listen" | "--metrics-listen"), _)) => format!("{flag}=127.0.0.1:0"),
            _ => argument.replace(&format!("$({})", text(&variable["name"])), NAMESPACE),
        });
        let files = list(&container["volumeMounts"]).flat_map(|mount| {
            let volume = list(&pod["volumes"]).find(|volume| volume["name"] == mount["name"]).unwrap();
            let folder = text(&mount["mountPath"]);
            contents(release, volume).into_iter().map(move |(name, text)| (format!("{folder}/{name}"), text))
        });
        let token = release.plane.service_account_token(NAMESPACE, text(&pod["serviceAccountName"]));
        let kubeconfig = release.plane.kubeconfig(&token);
        Self { arguments: arguments.collect(), files: files.collect(), kubeconfig }
    }

    /// Runs it as a plain process, its volumes in a folder beside its kubeconfig.
    pub fn spawn(&self, extra_arguments: &[&str]) -> Rolegate {
        let root = self.kubeconfig.with_extension(fastrand::u64(..).to_string());
        for (path, contents) in &self.files {
            let file = root.join(path.trim_start_matches('/'));
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, contents).unwrap();
        }
        let arguments =
            self.arguments.iter().map(|text| text.replace("=/", &format!("={}/", root.display())));
        let mut command = rolegate_command();
        command.args(arguments).args(extra_arguments).env("KUBECONFIG", &self.kubeconfig);
        Rolegate::attach(Process::spawn(&mut command), None)
    }
}

fn contents(release: &Release, volume: &Value) -> Vec<(String, String)> {
    let (object, read): (_, fn(&Value) -> String) = match volume["configMap"]["name"].as_str() {
        Some(name) => (format!("configmaps/{name}"), |value| text(value).into()),
        None => (format!("secrets/{}", text(&volume["secret"]["secretName"])), decode),
    };
    let object = release.object(&object);
    object["data"].as_object().unwrap().iter().map(|(name, value)| (name.clone(), read(value))).collect()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

//! rolegate behind a real kube-apiserver.

//! Everything that talks to the API server for a verdict: watches, live reads and access reviews.

/// A client for the cluster in `KUBECONFIG`, or the one this process runs in.
pub async fn connect() -> Result<kube::Client, kube::Error> {
    kube::Client::try_default().await
}

//! One scrape in Prometheus' text format.

/// Label values are taken to need no escaping, which holds for every series that tests ask about.
#[derive(Debug)]
pub struct Metrics {
    pub text: String,
}

impl Metrics {
    pub fn parse(text: String) -> Self {
        Self { text }
    }

    /// Each series as `name{labels}`, with its value.
    pub fn series(&self) -> impl Iterator<Item = (&str, f64)> {
        let samples = self.text.lines().filter(|line| !line.starts_with('#'));
        samples
            .filter_map(|line| line.rsplit_once(' '))
            .map(|(series, value)| (series, value.parse().unwrap()))
    }

    /// The total of the series of `name` that have all of `labels`, if there is any.
    pub fn get(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let wanted: Vec<String> = labels.iter().map(|(key, value)| format!("{key}=\"{value}\"")).collect();
        let matches = |series: &str| {
            let mut parts = series.split(['{', ',', '}']);
            parts.next() == Some(name) && wanted.iter().all(|label| parts.clone().any(|part| part == label))
        };
        self.series().filter(|(series, _)| matches(series)).map(|(_, value)| value).reduce(|a, b| a + b)
    }

    /// As [`Metrics::get`], with 0 for no series.
    pub fn sum(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        self.get(name, labels).unwrap_or(0.0)
    }
}

//! The text that ClusterPulse compares with the entries of a field filter.

use compact_str::format_compact;

use crate::model::FieldType;
use crate::text::Text;

/// What a unit of a Kubernetes quantity multiplies by. ClusterPulse counts `500m` as 500 millicores.
const UNITS: [(&str, u64); 14] = [
    ("Ki", 1 << 10),
    ("Mi", 1 << 20),
    ("Gi", 1 << 30),
    ("Ti", 1 << 40),
    ("Pi", 1 << 50),
    ("Ei", 1 << 60),
    ("m", 1),
    ("k", 10u64.pow(3)),
    ("K", 10u64.pow(3)),
    ("M", 10u64.pow(6)),
    ("G", 10u64.pow(9)),
    ("T", 10u64.pow(12)),
    ("P", 10u64.pow(15)),
    ("E", 10u64.pow(18)),
];

/// How ClusterPulse prints the value `written` in a field of this type, or `None` if the field cannot have it.
///
/// Values pass through JSON, which makes every number a float, and are then printed with Go's `%v`. So
/// 1000000 is compared as `1e+06`.
pub fn compared_as(field_type: FieldType, written: &str) -> Option<Text> {
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let whole = |number: &f64| number.fract() == 0.0;
    match field_type {
        // A field of any type is empty where the resource has no value.
        _ if written.is_empty() => Some(Text::default()),
        FieldType::String | FieldType::Timestamp => Some(written.into()),
        FieldType::Boolean => {
            ["true", "false"].into_iter().find(|word| written.eq_ignore_ascii_case(word)).map(Text::from)
        }
        FieldType::Float => number(written).map(go_float),
        FieldType::Integer | FieldType::ArrayLength => number(written).filter(whole).map(go_float),
        FieldType::Quantity => {
            let scaled =
                |(unit, factor): &(&str, u64)| Some(number(written.strip_suffix(unit)?)? * *factor as f64);
            let amount = UNITS.iter().find_map(scaled).or_else(|| number(written))?;
            amount.is_finite().then(|| go_float(amount.trunc()))
        }
    }
}

/// Go's `%v`: the shortest digits that identify the number, with an exponent below 0.0001 and from 1000000 up.
fn go_float(number: f64) -> Text {
    let scientific = format_compact!("{number:e}");
    match scientific.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) if !(-4..6).contains(&exponent) => {
            format_compact!("{digits}e{exponent:+03}")
        }
        _ => format_compact!("{number}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_printed_as_go_prints_them() {
        for (field_type, written, printed) in [
            (FieldType::Integer, "999999", Some("999999")),
            (FieldType::Integer, "1000000", Some("1e+06")),
            (FieldType::Integer, "-01234567", Some("-1.234567e+06")),
            (FieldType::Integer, "1.5", None),
            (FieldType::Float, "0.50", Some("0.5")),
            (FieldType::Float, "0.0001", Some("0.0001")),
            (FieldType::Float, "0.00001", Some("1e-05")),
            (FieldType::Float, "1e100", Some("1e+100")),
            (FieldType::Float, "inf", None),
            (FieldType::Quantity, "1Gi", Some("1.073741824e+09")),
            (FieldType::Quantity, "1.073741824e+09", Some("1.073741824e+09")),
            (FieldType::Quantity, "500m", Some("500")),
            (FieldType::Boolean, "True", Some("true")),
            (FieldType::Boolean, "yes", None),
            (FieldType::String, "1000000", Some("1000000")),
            (FieldType::ArrayLength, "", Some("")),
        ] {
            assert_eq!(compared_as(field_type, written).as_deref(), printed, "{written}");
        }
    }
}

//! A policy's validity window, read as ClusterPulse reads it.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};

use super::record::record;
use crate::text::Text;

/// When a policy applies. An empty bound is absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Validity {
    /// `notBefore`, as written.
    pub not_before: Text,
    /// `notAfter`, as written.
    pub not_after: Text,
}

record!(closed Validity { "notBefore" => not_before, "notAfter" => not_after });

impl Validity {
    /// Returns both bounds, or `None` if one cannot be parsed. ClusterPulse then ignores the policy.
    pub fn window(&self) -> Option<(Moment, Moment)> {
        let bound = |text: &str, open| if text.is_empty() { Some(Moment(open)) } else { Moment::parse(text) };
        Some((bound(&self.not_before, SignedDuration::MIN)?, bound(&self.not_after, SignedDuration::MAX)?))
    }
}

/// A point in time. Unlike a [`Timestamp`], it can be `9999-12-31T23:59:59Z`, which people write for "never".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(SignedDuration);

impl From<Timestamp> for Moment {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_duration())
    }
}

impl Moment {
    /// The same time as a [`Timestamp`], or `None` if it is outside their range.
    pub fn timestamp(self) -> Option<Timestamp> {
        Timestamp::from_duration(self.0).ok()
    }

    /// Accepts exactly what Go's `time.Parse(time.RFC3339, text)` accepts, which no Rust parser does. Go needs
    /// `T` and `Z` in upper case and refuses a leap second, but it takes a one-digit hour, a decimal comma and
    /// offsets up to 24:60.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, rest) = text.split_once('T')?;
        let (clock, zone) = rest.split_at_checked(rest.find(['Z', '+', '-'])?)?;
        let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
        let [year, month, day] = numbers(date, '-', [4..=4, 2..=2, 2..=2])?;
        let [hour, minute, second] = numbers(clock, ':', [1..=2, 2..=2, 2..=2])?;
        let nanoseconds = is_digits(fraction).then(|| format!("{fraction:0<9.9}"))?.parse().ok()?;
        let civil =
            DateTime::new(year, month as i8, day as i8, hour as i8, minute as i8, second as i8, nanoseconds);
        Some(Self(civil.ok()?.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)) - offset(zone)?))
    }
}

fn offset(zone: &str) -> Option<SignedDuration> {
    let (sign, digits) = match zone.split_at_checked(1)? {
        ("Z", "") => return Some(SignedDuration::ZERO),
        ("+", digits) => (1, digits),
        ("-", digits) => (-1, digits),
        _ => return None,
    };
    let [hours, minutes] = numbers(digits, ':', [2..=2, 2..=2])?;
    (hours <= 24 && minutes <= 60).then(|| SignedDuration::from_mins(sign * i64::from(hours * 60 + minutes)))
}

fn numbers<const N: usize>(
    text: &str,
    separator: char,
    widths: [std::ops::RangeInclusive<usize>; N],
) -> Option<[i16; N]> {
    let mut parts = text.split(separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        *number = parts.next().filter(|part| width.contains(&part.len()) && is_digits(part))?.parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_go_accepts() {
        let noon = Moment::from("2030-05-01T09:00:00.5Z".parse::<Timestamp>().unwrap());
        for text in
            ["2030-05-01T9:00:00,5Z", "2030-05-01T12:00:00.5000000001+03:00", "2030-04-30T09:00:00.5-24:00"]
        {
            assert_eq!(Moment::parse(text), Some(noon), "{text}");
        }
        assert!(Moment::parse("9999-12-31T23:59:59Z") > Some(noon));
    }

    #[test]
    fn rejects_what_go_rejects() {
        let dates = ["2030-05-01", "2030-05-01 09:00:00Z", "2030-05-01t09:00:00z", "2030-02-30T09:00:00Z"];
        let clocks =
            ["09:00:00", "09:00Z", "23:59:60Z", "24:00:00Z", "09:00:00.Z", "09:00:00+0300", "09:00:00Z "];
        for text in
            dates.map(String::from).into_iter().chain(clocks.map(|clock| format!("2030-05-01T{clock}")))
        {
            assert_eq!(Moment::parse(&text), None, "{text}");
        }
    }
}

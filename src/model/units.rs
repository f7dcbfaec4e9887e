//! Times, sizes and scores: as people type them, and as reports print them.

use std::time::Duration;

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

/// Reads `1.5`, `"2s"`, `"500 ms"` or `"1 day"`. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let (number, unit) = split_quantity(text)?;
    let seconds = match unit.as_str() {
        "ms" | "msec" | "millisecond" | "milliseconds" => 0.001,
        "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => 86_400.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(number * seconds).ok()
}

/// Reads `"256 MB"` or `"1GiB"` as bytes. MB means MiB, and the unit is required.
pub fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = split_quantity(text)?;
    let bytes = match unit.as_str() {
        "b" | "byte" | "bytes" => 1,
        "k" | "kb" | "kib" => KIB,
        "m" | "mb" | "mib" => MIB,
        "g" | "gb" | "gib" => GIB,
        _ => return None,
    };
    Some((number * bytes as f64) as u64)
}

fn split_quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    Some((text[..end].parse().ok()?, text[end..].trim().to_ascii_lowercase()))
}

pub fn millis(time: Duration) -> f64 {
    (time.as_secs_f64() * 10_000.0).round() / 10.0
}

pub fn show_millis(ms: f64) -> String {
    match ms {
        ..9.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        _ => format!("{} s", round_score(ms / 1000.0)),
    }
}

pub fn show_time(time: Duration) -> String {
    show_millis(millis(time))
}

pub fn show_size(bytes: u64) -> String {
    let (unit, name) = match bytes {
        ..KIB => return format!("{bytes} bytes"),
        KIB..MIB => (KIB, "KiB"),
        MIB..GIB => (MIB, "MiB"),
        GIB.. => (GIB, "GiB"),
    };
    format!("{} {name}", (bytes as f64 / unit as f64 * 10.0).round() / 10.0)
}

/// Rounds to hundredths, halves up. The tiny addition makes 1.005 round up, although it is stored
/// as 1.00499….
pub fn round_score(score: f64) -> f64 {
    (score * 100.0 + 1e-7).round() / 100.0 + 0.0
}

/// Writes a number with its noun, such as `1 case` or `2 cases`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Lists the first `most` names, and says how many more there are.
pub fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> =
        names.by_ref().take(most).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_type() {
        assert_eq!(parse_duration("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(parse_duration(" 500 ms"), Some(Duration::from_millis(500)));
        assert_eq!(parse_size("256 MB"), Some(256 * MIB));
        assert_eq!(parse_size("1.5g"), Some(1536 * MIB));
        for bad in ["", "1,5", "-1", "fast", "1 2", "1e400"] {
            assert_eq!((parse_duration(bad), parse_size(bad)), (None, None), "{bad}");
        }
        assert_eq!(parse_size("256"), None);
    }

    #[test]
    fn rounds_halves_up() {
        assert_eq!(
            [1.005, 2.0 / 3.0, -0.001].map(|x| round_score(x).to_string()),
            ["1.01", "0.67", "0"]
        );
    }
}

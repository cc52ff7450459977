//! Times written as a clock or a date.

use jiff::civil::{Date, date};

use super::cells::number;
use crate::error::{Error, Result};
use crate::text::excerpt;

/// The ways to write a date that have one reading. `01/02/2024` has two.
const DATES: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"];

/// The seconds in `1:02:03.5`, or since 1970 in `2024-05-01T10:02:03.5+02:00`, and whether there is a date. `10:02`
/// can be read in two ways, and is refused.
pub(super) fn seconds(cell: &str) -> Result<(f64, bool)> {
    let refusal = |why: &str| {
        Error::input(format!("the time `{}` {why}", excerpt(cell)))
            .remedy("write seconds, hours:minutes:seconds, or a date such as 2024-05-01 10:02:03.5")
    };
    let date_end = cell[..cell.find(':').unwrap_or(0)].rfind(['T', ' ']);
    let day = match date_end {
        Some(end) => days(cell[..end].trim_end())
            .ok_or_else(|| refusal("has a date that does not exist, or is in no known form"))?,
        None => 0.0,
    };
    let clock = &cell[date_end.map_or(0, |end| end + 1)..];
    let (clock, zone) = clock.split_at(clock.find(['Z', 'U', '+', '-']).unwrap_or(clock.len()));
    let seconds = || Some(day * 86_400.0 + since_midnight(clock.trim())? - offset(zone)?);
    Ok((seconds().ok_or_else(|| refusal("is in no known form"))?, date_end.is_some()))
}

fn three(text: &str, separator: char) -> Option<[&str; 3]> {
    text.splitn(3, separator).collect::<Vec<_>>().try_into().ok()
}

fn since_midnight(clock: &str) -> Option<f64> {
    let [hours, minutes, seconds] = three(clock, ':')?;
    let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
    let seconds = number(seconds).filter(|seconds| (0.0..61.0).contains(seconds))?;
    Some(f64::from(hours.parse::<u16>().ok()?) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
}

/// Days since 1970.
fn days(text: &str) -> Option<f64> {
    let day = DATES.iter().find_map(|form| Date::strptime(form, text).ok().filter(|day| day.year() >= 1000))?;
    Some(day.duration_since(date(1970, 1, 1)).as_hours() as f64 / 24.0)
}

/// Seconds ahead of UTC in `Z`, `UTC`, `+02`, `+0200` or `-02:30`.
fn offset(zone: &str) -> Option<f64> {
    if matches!(zone, "" | "Z" | "UTC") {
        return Some(0.0);
    }
    let digits = Some(&zone[1..]).filter(|digits| matches!(digits.len(), 2 | 4 | 5))?.replace(':', "");
    let clock: u16 = format!("{digits:0<4}").parse().ok().filter(|clock| clock / 100 < 24 && clock % 100 < 60)?;
    let sign = if zone.starts_with('-') { -60.0 } else { 60.0 };
    Some(sign * f64::from(clock / 100 * 60 + clock % 100))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_and_dates_become_seconds_and_ambiguous_ones_are_refused() {
        assert_eq!(seconds("1:02:03,5").unwrap(), (3723.5, false));
        assert_eq!(seconds("1970-01-01 00:00:00").unwrap(), (0.0, true));
        assert_eq!(seconds("2024-02-29T23:59:59.5Z").unwrap().0, 1_709_251_199.5);
        assert_eq!(seconds("2024-03-01 02:30:00+02:30").unwrap().0, 1_709_251_200.0);
        for cell in ["10:02", "01/02/2024 10:00:00", "01-02-2024 10:00:00", "10:00:00 PM", "1:2:3:4"] {
            assert!(seconds(cell).is_err(), "{cell}");
        }
    }
}

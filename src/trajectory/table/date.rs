//! Times written as a clock or a date.

use super::cells::number;
use crate::error::{Error, Result};
use crate::text::excerpt;

/// The seconds in `1:02:03.5`, or since 1970 in `2024-05-01T10:02:03.5+02:00`. `10:02` and dates in another order can
/// be read in two ways, and are refused.
pub(super) fn seconds(cell: &str) -> Result<f64> {
    let (day, clock) = cell.split_once(['T', ' ']).map_or((Some(0.0), cell), |(date, clock)| (days(date), clock));
    let (clock, zone) = clock.split_at(clock.find(['Z', '+', '-']).unwrap_or(clock.len()));
    let seconds = || Some(day? * 86_400.0 + since_midnight(clock.trim())? - offset(zone)?);
    seconds().ok_or_else(|| {
        Error::input(format!("the time `{}` is in no known form", excerpt(cell)))
            .remedy("write seconds, hours:minutes:seconds, or a date such as 2024-05-01 10:02:03.5")
    })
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

/// Days since 1970. Years are counted from March, which puts the leap day last.
fn days(date: &str) -> Option<f64> {
    let [year, month, day] = three(date, '-')?.map(|part| part.parse::<u16>().ok().map(i32::from));
    let (year, month, day) = (year.filter(|&year| year >= 1000)?, month?, day?);
    let (year, since_march) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * since_march + 2) / 5 + day - 719_469;
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(days.into())
}

/// Seconds ahead of UTC in `Z`, `+02`, `+0200` or `-02:30`.
fn offset(zone: &str) -> Option<f64> {
    if matches!(zone, "" | "Z") {
        return Some(0.0);
    }
    let digits = Some(&zone[1..]).filter(|digits| matches!(digits.len(), 2 | 4 | 5))?.replace(':', "");
    let clock: u16 = format!("{digits:0<4}").parse().ok()?;
    let sign = if zone.starts_with('-') { -60.0 } else { 60.0 };
    Some(sign * f64::from(clock / 100 * 60 + clock % 100))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_and_iso_dates_become_seconds_and_ambiguous_ones_are_refused() {
        assert_eq!(seconds("1:02:03,5").unwrap(), 3723.5);
        assert_eq!(seconds("1970-01-01 00:00:00").unwrap(), 0.0);
        assert_eq!(seconds("2024-02-29T23:59:59.5Z").unwrap(), 1_709_251_199.5);
        assert_eq!(seconds("2024-03-01 02:30:00+02:30").unwrap(), 1_709_251_200.0);
        for cell in ["10:02", "01/02/2024 10:00:00", "01-02-2024 10:00:00", "10:00:00 PM", "1:2:3:4"] {
            assert!(seconds(cell).is_err(), "{cell}");
        }
    }
}

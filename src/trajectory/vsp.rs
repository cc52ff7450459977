//! UCY splines: their number, then for each its number of control points and a line `x y frame gaze` per point.

use super::samples::{Clock, Length, Samples};
use super::table::{comment, number};
use super::{Format, count};
use crate::error::{Error, Result};
use crate::text::excerpt;

/// The lines with content, with their numbers. A remark starts with a lone `-`.
fn lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = text.lines().zip(1..).filter(|(line, _)| comment(line).is_none());
    lines
        .map(|(line, number)| {
            (number, line.split_whitespace().take_while(|word| !["-", "–", "—"].contains(word)).take(5).collect())
        })
        .filter(|(_, words): &(_, Vec<_>)| !words.is_empty())
}

fn lone_count(words: &[&str]) -> Option<u64> {
    words.first().filter(|_| words.len() == 1)?.parse().ok()
}

pub(super) fn fits(text: &str) -> bool {
    lines(text).take(2).filter(|(_, words)| lone_count(words).is_some()).count() == 2
}

pub(super) fn parse(text: &str) -> Result<Samples> {
    let mut samples = Samples::new(Format::UcyVsp, Clock::Frames);
    samples.length = Some(Length::Pixels);
    let mut lines = lines(text);
    for spline in 1..=expect(&mut lines, "the number of splines", lone_count)?.1 {
        let agent = samples.agent(&spline.to_string(), None)?;
        for _ in 0..expect(&mut lines, "a number of control points", lone_count)?.1 {
            let point = |words: &[&str]| match *words {
                [x, y, frame] | [x, y, frame, _] => Some((number(frame)?, [number(x)?, number(y)?, 0.0])),
                _ => None,
            };
            let (line, (frame, position)) = expect(&mut lines, "a control point `x y frame gaze`", point)?;
            samples.row(agent, frame, position, line).map_err(|error| error.at_line(line))?;
        }
    }
    match lines.count() {
        0 => {}
        rest => samples.notes.push(format!("skipped {} after the last spline", count(rest, "line"))),
    }
    Ok(samples)
}

fn expect<'a, T>(
    lines: &mut impl Iterator<Item = (usize, Vec<&'a str>)>,
    what: &str,
    read: impl Fn(&[&str]) -> Option<T>,
) -> Result<(usize, T)> {
    let remedy = "check the counts of splines and of control points above it";
    let (line, words) =
        lines.next().ok_or_else(|| Error::input(format!("the file ends where {what} should be")).remedy(remedy))?;
    let unexpected =
        || Error::input(format!("`{}` is not {what}", excerpt(&words.join(" ")))).at_line(line).remedy(remedy);
    read(&words).map(|value| (line, value)).ok_or_else(unexpected)
}

//! TrajNet++: a line `{"track": {"f", "p", "x", "y"}}` per sample, and `{"scene": {"fps"}}` per window on them.

use serde::Deserialize;
use serde_json::Value;

use super::samples::{Clock, Length, Samples};
use super::table::comment;
use super::{Format, Unit, count, tidy};
use crate::error::{Error, Result};

/// The longest line. It bounds what the JSON parser allocates.
const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
struct Line {
    track: Option<Sample>,
    scene: Option<Scene>,
}

#[derive(Deserialize)]
struct Sample {
    f: f64,
    p: Value,
    x: Option<f64>,
    y: Option<f64>,
}

#[derive(Deserialize)]
struct Scene {
    /// Samples per second, which are several frames apart.
    fps: Option<f64>,
}

fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && comment(line).is_none())
}

pub(super) fn fits(text: &str) -> bool {
    lines(text).next().is_some_and(|(line, _)| line.starts_with('{'))
}

pub(super) fn parse(text: &str) -> Result<Samples> {
    let mut samples = Samples::new(Format::TrajnetppNdjson, Clock::Frames);
    samples.length = Some(Length::Ground(Unit::M));
    let mut rate = None;
    for (line, number) in lines(text) {
        read_line(line, number, &mut samples, &mut rate).map_err(|error| error.at_line(number))?;
    }
    if let Some((rate, step)) = rate.zip(samples.median_step()) {
        samples.fps = Some(tidy(rate * step));
        let step = count(step as usize, "frame");
        samples.notes.push(format!("its `fps` of {rate} counts samples, which are {step} apart"));
    }
    Ok(samples)
}

fn read_line(line: &str, number: usize, samples: &mut Samples, rate: &mut Option<f64>) -> Result<()> {
    if line.len() > MAX_LINE_BYTES {
        return Err(super::limits::too_many("bytes in a line", MAX_LINE_BYTES));
    }
    let malformed = |why: &str| {
        Error::input(format!("this is not a line of TrajNet++: {why}"))
            .remedy(r#"each line is like {"track": {"f": 10, "p": 1, "x": 0.5, "y": 2.0}} or {"scene": {"fps": 2.5}}"#)
    };
    // Python writes NaN, which is not JSON.
    let line = line.replace(": NaN", ": null");
    let Line { track, scene } = serde_json::from_str(&line)
        .map_err(|cause| malformed(&crate::text::excerpt(&cause.to_string().replace("line 1 ", ""))))?;
    if track.is_none() && scene.is_none() {
        return Err(malformed("it has neither `track` nor `scene`"));
    }
    if let Some(fps) = scene.and_then(|scene| scene.fps)
        && let Some(earlier) = rate.replace(fps).filter(|&earlier| earlier != fps)
    {
        return Err(
            Error::input(format!("scenes have two rates, {earlier} and {fps}")).remedy("keep one recording per file")
        );
    }
    let Some(Sample { f, p, x, y }) = track else { return Ok(()) };
    let agent = match p {
        Value::String(id) => samples.agent(&id, None)?,
        Value::Number(id) => samples.agent(id.to_string().trim_end_matches(".0"), None)?,
        _ => return Err(malformed("`p` is neither a number nor text")),
    };
    samples.row(agent, f, [x.unwrap_or(f64::NAN), y.unwrap_or(f64::NAN), 0.0], number)
}

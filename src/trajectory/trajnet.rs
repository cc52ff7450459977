//! TrajNet++: a line `{"track": {"f", "p", "x", "y"}}` per sample, and `{"scene": {"fps"}}` per window on them.
//! A predicted sample also has a `prediction_number` and the `scene_id` that it was predicted for.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::limits::{self, MAX_ROWS};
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
    prediction_number: Option<f64>,
    scene_id: Option<Value>,
}

/// A predicted frame and position, and its line.
type Predicted = (f64, [f64; 3], usize);

/// The paths that a model predicted. They are alternatives, of which a crowd can hold only one at a time.
#[derive(Default)]
struct Predictions {
    /// By agent, and then by scene: the lowest prediction number, and that prediction's path.
    paths: IndexMap<usize, IndexMap<String, (f64, Vec<Predicted>)>>,
    rows: usize,
}

impl Predictions {
    fn add(&mut self, agent: usize, scene: String, number: f64, row: Predicted) -> Result<()> {
        self.rows += 1;
        if self.rows > MAX_ROWS {
            return Err(limits::too_many("rows", MAX_ROWS));
        }
        let (lowest, path) = self.paths.entry(agent).or_default().entry(scene).or_insert((number, Vec::new()));
        if number < *lowest {
            (*lowest, *path) = (number, Vec::new());
        }
        path.extend((number == *lowest).then_some(row));
        Ok(())
    }

    /// Adds each path that contradicts neither what was observed nor an earlier scene.
    fn add_to(self, samples: &mut Samples) -> Result<()> {
        let mut skipped = self.rows;
        for (agent, scenes) in self.paths {
            let mut taken: HashMap<_, _> = samples.of_agent(agent).map(|(frame, at)| (frame.to_bits(), at)).collect();
            for (_, path) in scenes.into_values() {
                let placed = || path.iter().filter(|(_, at, _)| !at[0].is_nan() && !at[1].is_nan());
                if placed().all(|(frame, at, _)| taken.get(&frame.to_bits()).is_none_or(|known| known == at)) {
                    taken.extend(placed().map(|(frame, at, _)| (frame.to_bits(), *at)));
                    skipped -= path.len();
                    for (frame, at, line) in path {
                        samples.row(agent, frame, at, line).map_err(|error| error.at_line(line))?;
                    }
                }
            }
        }
        if skipped > 0 {
            samples.rows += skipped;
            samples.warnings.push(format!(
                "skipped {}: only a scene's first prediction is read, and only for people who are not observed, or \
                 predicted by an earlier scene, in its frames",
                count(skipped, "predicted row")
            ));
        }
        Ok(())
    }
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
    lines(text).next().is_some_and(|(line, _)| {
        line.starts_with('{') && ["\"track\"", "\"scene\""].iter().any(|key| line.contains(key))
    })
}

pub(super) fn parse(text: &str) -> Result<Samples> {
    let mut samples = Samples::new(Format::TrajnetppNdjson, Clock::Frames);
    samples.length = Some(Length::Ground(Unit::M));
    let (mut rate, mut predictions) = (None, Predictions::default());
    for (line, number) in lines(text) {
        read_line(line, number, &mut samples, &mut predictions, &mut rate).map_err(|error| error.at_line(number))?;
    }
    predictions.add_to(&mut samples)?;
    if let Some((rate, step)) = rate.zip(samples.median_step()) {
        samples.fps = Some(tidy(rate * step));
        let step = count(step as usize, "frame");
        samples.notes.push(format!("its `fps` of {rate} counts samples, which are {step} apart"));
    }
    Ok(samples)
}

fn read_line(
    line: &str,
    number: usize,
    samples: &mut Samples,
    predictions: &mut Predictions,
    rate: &mut Option<f64>,
) -> Result<()> {
    if line.len() > MAX_LINE_BYTES {
        return Err(limits::too_many("bytes in a line", MAX_LINE_BYTES));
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
    let Some(Sample { f, p, x, y, prediction_number, scene_id }) = track else { return Ok(()) };
    let agent = match p {
        Value::String(id) => samples.agent(&id, None)?,
        Value::Number(id) => samples.agent(id.to_string().trim_end_matches(".0"), None)?,
        _ => return Err(malformed("`p` is neither a number nor text")),
    };
    let position = [x.unwrap_or(f64::NAN), y.unwrap_or(f64::NAN), 0.0];
    match prediction_number {
        Some(prediction) => {
            predictions.add(agent, scene_id.unwrap_or_default().to_string(), prediction, (f, position, number))
        }
        None => samples.row(agent, f, position, number),
    }
}

//! The binary format of Vermeulen, Hillebrand and Geraerts (2017): four doubles `xmin xmax ymin ymax`, then per step
//! a 4-byte count, and per agent a 4-byte id and two doubles. It states no byte order, rate or unit.

use std::io::{self, Write};

use super::frames::Frames;
use super::limits::{self, MAX_ROWS};
use super::samples::{Clock, Samples};
use super::{Format, ReadOptions};
use crate::error::{Error, Result};

const HEADER_BYTES: usize = 32;
const AGENT_BYTES: usize = 20;

/// The rate that the format's authors tie to a file's name.
pub(super) fn usual_fps(name: &str) -> f64 {
    if name.to_lowercase().contains("combine") { 16.0 } else { 10.0 }
}

#[derive(Clone, Copy)]
enum Order {
    Little,
    Big,
}

impl Order {
    /// The first `N` bytes, least significant first.
    fn take<const N: usize>(self, bytes: &[u8]) -> [u8; N] {
        std::array::from_fn(|index| match self {
            Self::Little => bytes[index],
            Self::Big => bytes[N - 1 - index],
        })
    }

    /// Each step's agents. A step that the bytes left cannot hold is `None`, and the last.
    fn steps(self, bytes: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
        let mut rest = &bytes[HEADER_BYTES..];
        std::iter::from_fn(move || {
            let step = Some(std::mem::take(&mut rest)).filter(|step| !step.is_empty())?;
            let split = step.split_at_checked(4).and_then(|(count, agents)| {
                agents.split_at_checked((u32::from_le_bytes(self.take(count)) as usize).checked_mul(AGENT_BYTES)?)
            });
            rest = split.map_or(rest, |(_, later)| later);
            Some(split.map(|(agents, _)| agents))
        })
    }

    /// The byte order in which the counts add up to the file's length.
    fn of(bytes: &[u8]) -> Option<Self> {
        let fits = |order: &Self| bytes.len() > HEADER_BYTES && order.steps(bytes).all(|step| step.is_some());
        [Self::Little, Self::Big].into_iter().find(fits)
    }
}

pub(super) fn fits(bytes: &[u8]) -> bool {
    Order::of(bytes).is_some()
}

pub(super) fn parse(bytes: &[u8], name: &str, options: &ReadOptions) -> Result<Samples> {
    let order = Order::of(bytes).ok_or_else(|| {
        Error::input("its counts of agents do not add up to its length, in either byte order")
            .remedy("the file is cut short, damaged, or not in the binary format")
    })?;
    let mut samples = Samples::new(Format::Binary, Clock::Frames);
    if options.fps.is_none() {
        let fps = usual_fps(name);
        samples.fps = Some(fps);
        samples.notes.push(format!(
            "read at {fps} frames per second: this format has 16 if its name contains `combine`, and otherwise 10"
        ));
    }
    for (frame, agents) in order.steps(bytes).flatten().enumerate() {
        for record in agents.chunks_exact(AGENT_BYTES) {
            let agent = samples.agent(&i32::from_le_bytes(order.take(record)).to_string(), None)?;
            let [x, y] = [4, 12].map(|offset| f64::from_le_bytes(order.take(&record[offset..])));
            samples.row(agent, frame as f64, [x, y, 0.0], 0)?;
        }
    }
    Ok(samples)
}

/// The frame that becomes the first step: 0, which keeps the times, unless the frames are far from it.
pub(super) fn first_step(frames: &Frames) -> Result<i64> {
    let [first, last] = frames.span();
    [first.min(0), first]
        .into_iter()
        .find(|start| last - start < MAX_ROWS as i64)
        .ok_or_else(|| limits::too_many("steps", MAX_ROWS).remedy("choose a lower rate with `--out-fps`, or write CSV"))
}

/// Writes rows that are sorted by frame, in little-endian order.
pub(super) fn write(frames: &Frames, first_step: i64, out: &mut dyn Write) -> io::Result<()> {
    let [low, high] = frames.bounds();
    [low[0], high[0], low[1], high[1]].iter().try_for_each(|edge| out.write_all(&edge.to_le_bytes()))?;
    let mut next = first_step;
    for step in frames.rows.chunk_by(|a, b| a.frame == b.frame) {
        (next..step[0].frame).try_for_each(|_| out.write_all(&[0; 4]))?;
        next = step[0].frame + 1;
        out.write_all(&(step.len() as u32).to_le_bytes())?;
        for row in step {
            out.write_all(&row.id.to_le_bytes())?;
            row.position[..2].iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
        }
    }
    Ok(())
}

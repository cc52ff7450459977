//! Who walks with whom.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::formation::{detect_groups, read_groups};
use super::scene::Scene;
use crate::body::Crowd;
use crate::error::{Error, Result};
use crate::random::{Rng, derive_seed};
use crate::settings::{at_most, within};
use crate::trajectory::Tracks;

/// The largest group that `sizes` can ask for.
const MAX_SIZE: usize = 100;

/// Walking groups. Give `sizes` for a start area, and `file` or `detect` for the people of a replay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Companions {
    /// The shares of the agents who walk alone, in pairs, in threes, and so on.
    pub sizes: Option<Vec<f64>>,
    /// A file with the ids of one group on each line.
    pub file: Option<PathBuf>,
    /// Take as groups those who stay near each other in the recording, and move alike.
    pub detect: Option<bool>,
}

impl Companions {
    pub(super) fn check(&self, replayed: bool) -> Result<()> {
        match (&self.sizes, self.file.is_some(), self.detect == Some(true), replayed) {
            (Some(sizes), false, false, false) => {
                at_most("sizes", sizes.len(), MAX_SIZE, "sizes")?;
                sizes.iter().try_for_each(|&share| within("sizes", share, 0.0, 1e6))?;
                match sizes.iter().any(|&share| share > 0.0) {
                    true => Ok(()),
                    false => Err(Error::setting("sizes", "no size has a share").remedy("write `sizes = [0.4, 0.6]`")),
                }
            }
            (None, true, false, true) | (None, false, true, true) => Ok(()),
            (None, false, false, _) if self.detect.is_some() => Ok(()),
            (.., true) => Err(Error::input("recorded people get their groups from one of `file` and `detect`")
                .remedy("write `{ file = \"groups.txt\" }` or `{ detect = true }`")),
            _ => Err(Error::input("agents that are not replayed get their groups from `sizes` alone")
                .remedy("write `{ sizes = [0.4, 0.6] }` for 40% alone and 60% in pairs")),
        }
    }
}

impl Scene {
    /// Notes which groups have companions: in `crowd`, or by chance in another episode.
    pub(super) fn note_companions(&mut self, crowd: &Crowd) {
        for group in &mut self.groups {
            let drawn = group.spec.companions.as_ref().is_some_and(|keys| keys.sizes.is_some());
            let numbers = crowd.companions.get(group.agents.clone()).unwrap_or_default();
            group.has_companions = drawn || numbers.iter().any(Option::is_some);
        }
    }

    /// [`Crowd::companions`] with the groups of the recording. An error is under the key `companions`.
    pub(super) fn recorded_companions(&self, recording: &Tracks) -> Result<Vec<Option<u32>>> {
        let group = self.group(self.replayed().start);
        let here = |error: Error| error.under("companions").under(&group.name).under("group");
        let groups = match &group.spec.companions {
            Some(Companions { file: Some(path), .. }) => read_groups(path, recording).map_err(here)?,
            Some(Companions { detect: Some(true), .. }) => detect_groups(recording).map_err(here)?,
            _ => return Ok(Vec::new()),
        };
        let numbered = (0..).zip(&groups).flat_map(|(number, ids)| ids.iter().map(move |id| (id, number)));
        let numbers: IndexMap<&String, u32> = numbered.collect();
        Ok((0..self.agents()).map(|agent| numbers.get(&self.entry(agent)?.id).copied()).collect())
    }

    /// Splits each group that has `sizes` into runs of companions. The last run takes those who are left.
    pub(super) fn draw_companions(&self, crowd: &mut Crowd, seed: u64) {
        for group in &self.groups {
            let Some(Companions { sizes: Some(shares), .. }) = &group.spec.companions else { continue };
            crowd.companions.resize(crowd.len, None);
            let mut rng = Rng::new(derive_seed(seed, &["companions"], group.agents.start as u64));
            let odds: Vec<f64> = (1..).zip(shares).map(|(size, share)| share / f64::from(size)).collect();
            let mut first = group.agents.start;
            while first < group.agents.end {
                let mut ticket = rng.uniform() * odds.iter().sum::<f64>();
                let smaller = odds.iter().take_while(|&&odds| {
                    ticket -= odds;
                    ticket >= 0.0
                });
                let end = (first + smaller.count() + 1).min(group.agents.end);
                crowd.companions[first..end].fill((end - first > 1).then_some(first as u32));
                first = end;
            }
        }
    }
}

//! Signs that a recording has several storeys, which lie on top of each other once z is left out.

use super::Unit;
use crate::text::excerpt;

/// People's heights differ by less than this many metres, and storeys by more.
const STOREY_M: f64 = 2.2;

/// What a file says of heights and floors, where z is no coordinate.
#[derive(Default)]
pub(super) struct Storeys {
    /// The lowest and the highest z.
    heights: Option<[f64; 2]>,
    /// The unit of z, if it states one of its own.
    pub unit: Option<Unit>,
    /// Whether an agent's z changes in a table where that is not usual.
    pub height_varies: bool,
    /// The first two different names in a column of floors.
    floors: Vec<String>,
    /// The option that makes z a coordinate, if the format has one.
    pub option: Option<String>,
}

impl Storeys {
    pub(super) fn add_height(&mut self, z: Option<f64>) {
        if let Some(z) = z.filter(|z| z.is_finite()) {
            let [low, high] = self.heights.unwrap_or([z; 2]);
            self.heights = Some([low.min(z), high.max(z)]);
        }
    }

    pub(super) fn add_floor(&mut self, name: &str) {
        if self.floors.len() < 2 && !name.is_empty() && self.floors.iter().all(|known| known != name) {
            self.floors.push(name.to_owned());
        }
    }

    /// Takes in another file of the same recording.
    pub(super) fn join(&mut self, other: Self) {
        other.heights.into_iter().flatten().for_each(|z| self.add_height(Some(z)));
        other.floors.iter().for_each(|name| self.add_floor(name));
        (self.unit, self.option) = (other.unit, other.option);
        self.height_varies |= other.height_varies;
    }

    /// `per_metre` is that of x and y, unless they are pixels.
    pub(super) fn warning(&self, per_metre: Option<f64>) -> Option<String> {
        const MERGED: &str = "people on different storeys count as neighbours. Keep the rows of one storey";
        let per_metre = self.unit.map(Unit::per_metre).or(per_metre);
        let span = self.heights.zip(per_metre).map_or(0.0, |([low, high], per_metre)| (high - low) / per_metre);
        if span > STOREY_M {
            let or_use_z = self.option.as_ref().map(|option| format!(", or use z with {option}")).unwrap_or_default();
            Some(format!("z spans {span:.1} m but is not used, so {MERGED}{or_use_z}"))
        } else if let [one, other] = &self.floors[..] {
            Some(format!("the floors `{}` and `{}` are read as one, so {MERGED}", excerpt(one), excerpt(other)))
        } else {
            let option = self.option.as_ref().filter(|_| self.height_varies)?;
            Some(format!("z varies but is not used; for motion in space, give {option}"))
        }
    }
}

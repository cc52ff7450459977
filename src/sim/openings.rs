//! Keeping each recorded person's agent off the porches that its twin did not use.

use crate::body::Crowd;
use crate::geometry::{Segment, Vec2};
use crate::scenario::Scene;
use crate::simd::{LANES, lanes_of, vectorize};

/// An agent is put this many metres inside an opening that it may not pass.
const INSIDE: f32 = 1e-3;

/// An agent whose step led out through another's opening slides along it, or else stays where it was.
pub(super) fn keep_to_their_own(scene: &Scene, crowd: &mut Crowd) {
    let Some(replay) = scene.replay.as_ref().filter(|replay| replay.has_porches()) else { return };
    for (index, pack) in crowd.packs.iter_mut().enumerate().filter(|(_, pack)| pack.present != 0) {
        for lane in lanes_of(vectorize!(simd => replay.leaving(simd, pack))) {
            let Some(entry) = scene.entry(index * LANES + lane) else { continue };
            let from = Vec2::new(pack.before[0].0[lane], pack.before[1].0[lane]);
            let to = Vec2::new(pack.position[0].0[lane], pack.position[1].0[lane]);
            let Some(opening) = replay.trespass(entry, Segment::new(from, to)) else { continue };
            let along = opening.nearest(to) - (opening.b - opening.a).unit_or_zero().perp() * INSIDE;
            let is_allowed =
                !replay.floor.limits.blocks(from, along) && replay.trespass(entry, Segment::new(from, along)).is_none();
            let Vec2 { x, y } = if is_allowed { along } else { from };
            (pack.position[0].0[lane], pack.position[1].0[lane]) = (x, y);
        }
    }
}

//! Contacts between agents: one pass over the pairs i < j, each seeing the pushes before it.

use fearless_simd::u16x16;

use crate::body::{Crowd, Lanes, Locator};
use crate::geometry::Vec3;
use crate::simd::*;

/// An overlap counts from this share of the distance at which bodies touch, so that a pair that was pushed apart
/// and stands still is not in contact by rounding alone.
pub(super) const SLACK: f32 = 1e-5;

/// With more agents than this in the world, each is tested against those near it, not against all.
const FEW_AGENTS: usize = 256;

/// For each lane, all bits set in that lane and the later ones.
const NOT_BEFORE: [[u16; LANES]; LANES] = {
    let (mut rows, mut index) = ([[0; LANES]; LANES], 0);
    while index < LANES * LANES {
        rows[index / LANES][index % LANES] = if index % LANES >= index / LANES { u16::MAX } else { 0 };
        index += 1;
    }
    rows
};

/// Where a pack's agents are, roughly.
#[derive(Clone, Default)]
struct Cells {
    /// In cells, which wrap round.
    places: [[u16; LANES]; 3],
    /// How far each was pushed since.
    drift: Block,
}

impl Cells {
    #[inline(always)]
    fn shifted<S: Simd>(&self, simd: S, by: u16) -> [u16x16<S>; 3] {
        let [x, y, z] = &self.places;
        [
            u16x16::load_array_ref(simd, x) + by,
            u16x16::load_array_ref(simd, y) + by,
            u16x16::load_array_ref(simd, z) + by,
        ]
    }
}

pub(super) struct Contacts {
    /// Two agents that are more than `window` cells apart cannot touch unless one is pushed further than `leash`.
    leash: f32,
    window: u16,
    /// Cells per unit of length: a power of two, so that scaling is exact.
    scale: f32,
    /// One for each pack.
    cells: Vec<Cells>,
    /// The room that a large crowd needs.
    locator: Locator,
    near: Vec<usize>,
}

impl Contacts {
    pub(super) fn new(crowd: &Crowd) -> Self {
        let radius = crowd.largest_radius();
        // Two radii and two leashes, with room for rounding.
        let (reach, leash) = (2.61 * radius, 0.3 * radius);
        let scale = scale_below(64, reach);
        let window = (reach * scale).ceil() as u16;
        Self { leash, window, scale, cells: Vec::new(), locator: Locator::default(), near: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn resolve<S: Simd, const THREE_D: bool>(&mut self, simd: S, crowd: &mut Crowd) {
        if crowd.len > FEW_AGENTS && crowd.count(|pack| pack.present) > FEW_AGENTS {
            return self.resolve_many::<THREE_D>(crowd);
        }
        // Most agents are near nobody. They are passed over, unless a push makes the cells stale.
        let mut crowded = [0; FEW_AGENTS / LANES];
        self.find_cells::<S, THREE_D>(simd, crowd);
        for (first, lanes) in crowded.iter_mut().enumerate().take(crowd.packs.len()) {
            *lanes = self.crowded_lanes::<S, THREE_D>(simd, crowd, first);
        }
        for first in 0..crowd.packs.len() {
            let mut later = crowd.packs[first].present;
            while let Some(lane) = lanes_of(later & crowded.get(first).copied().unwrap_or(!0)).next() {
                later &= !1 << lane;
                let agent = first * LANES + lane;
                for second in first..crowd.packs.len() {
                    let mut open = if second == first { later } else { crowd.packs[second].present };
                    let mut near = self.near_lanes::<S, THREE_D>(simd, agent, second);
                    while let Some(other) = lanes_of(open & near).next() {
                        open &= !1 << other;
                        let pair = [agent, second * LANES + other];
                        if let Some(depth) = separate::<THREE_D>(crowd, pair)
                            && self.has_drifted(pair, depth)
                        {
                            self.find_cells::<S, THREE_D>(simd, crowd);
                            crowded = [!0; FEW_AGENTS / LANES];
                            near = self.near_lanes::<S, THREE_D>(simd, agent, second);
                        }
                    }
                }
            }
        }
    }

    /// Notes that two agents were each pushed by `depth`, and says whether the cells no longer hold.
    #[inline(always)]
    fn has_drifted(&mut self, pair: [usize; 2], depth: f32) -> bool {
        let mut drifted = false;
        for agent in pair {
            let drift = &mut self.cells[agent / LANES].drift.0[agent % LANES];
            *drift += depth;
            drifted |= *drift > self.leash;
        }
        drifted
    }

    /// The lanes of a pack that are within the window of `agent`.
    #[inline(always)]
    fn near_lanes<S: Simd, const THREE_D: bool>(&self, simd: S, agent: usize, pack: usize) -> Lanes {
        let own = self.cells[pack].shifted(simd, self.window);
        apart::<S, THREE_D>(own, &self.cells[agent / LANES], agent % LANES).simd_le(2 * self.window).to_bitmask()
    }

    #[inline(always)]
    fn find_cells<S: Simd, const THREE_D: bool>(&mut self, simd: S, crowd: &Crowd) {
        self.cells.resize(crowd.packs.len(), Default::default());
        for (cells, pack) in self.cells.iter_mut().zip(&crowd.packs) {
            cells.drift = Block::default();
            for (cells, places) in cells.places.iter_mut().zip(&pack.position).take(if THREE_D { 3 } else { 2 }) {
                wrapping_cells(places.load(simd), self.scale).bitcast::<u16x16<S>>().store_array(cells);
            }
        }
    }

    /// The lanes of a pack that have a later agent within the window. Sixteen bits a lane halve the work.
    #[inline(always)]
    fn crowded_lanes<S: Simd, const THREE_D: bool>(&self, simd: S, crowd: &Crowd, first: usize) -> Lanes {
        if crowd.packs[first].present == 0 {
            return 0;
        }
        let own = self.cells[first].shifted(simd, self.window);
        let mut least = u16x16::splat(simd, u16::MAX);
        for lane in lanes_of(crowd.packs[first].present).map(|lane| lane % LANES) {
            let later = u16x16::load_array_ref(simd, &NOT_BEFORE[lane]);
            least = least.min(apart::<S, THREE_D>(own, &self.cells[first], lane) | later);
        }
        for (pack, cells) in crowd.packs.iter().zip(&self.cells).skip(first + 1) {
            if pack.present == 0xffff {
                for lane in 0..LANES {
                    least = least.min(apart::<S, THREE_D>(own, cells, lane));
                }
            } else {
                for lane in lanes_of(pack.present) {
                    least = least.min(apart::<S, THREE_D>(own, cells, lane % LANES));
                }
            }
        }
        least.simd_le(2 * self.window).to_bitmask()
    }

    /// The same pass, over the pairs that were within a radius of touching when it began.
    fn resolve_many<const THREE_D: bool>(&mut self, crowd: &mut Crowd) {
        self.locator.rebuild(crowd, crowd.present());
        for &agent in &self.locator.agents {
            self.near.clear();
            let range = crowd.radius(agent) + 2.0 * self.locator.radius;
            self.locator.for_each_within(crowd.position(agent), range, |other| {
                if other > agent {
                    self.near.push(other);
                }
            });
            self.near.sort_unstable();
            for &other in &self.near {
                separate::<THREE_D>(crowd, [agent, other]);
            }
        }
    }
}

/// The largest of the wrapping differences between `own` cells and those in one lane of `others`.
#[inline(always)]
fn apart<S: Simd, const THREE_D: bool>(own: [u16x16<S>; 3], others: &Cells, lane: usize) -> u16x16<S> {
    let others = &others.places;
    let flat = (own[0] - others[0][lane]).max(own[1] - others[1][lane]);
    if THREE_D { flat.max(own[2] - others[2][lane]) } else { flat }
}

/// If two agents overlap, notes the contact, and pushes solid ones apart by half the overlap each, which it returns.
#[inline(always)]
pub(super) fn separate<const THREE_D: bool>(crowd: &mut Crowd, [first, second]: [usize; 2]) -> Option<f32> {
    let offset = crowd.position(first) - crowd.position(second);
    let square = if THREE_D { offset.length_squared() } else { offset.xy().length_squared() };
    let radii = crowd.radius(first) + crowd.radius(second);
    let reach = radii * (1.0 - SLACK);
    (square < reach * reach).then_some(())?;
    for agent in [first, second] {
        let (pack, lane) = crowd.slot_mut(agent);
        pack.touched |= pack.travelling & 1 << lane;
    }
    if !(crowd.is(first, |pack| pack.solid) && crowd.is(second, |pack| pack.solid)) {
        return None;
    }
    let distance = square.sqrt();
    let normal = if distance > 1e-9 { offset * (1.0 / distance) } else { Vec3::new(1.0, 0.0, 0.0) };
    let depth = (radii - distance) * 0.5;
    push::<THREE_D>(crowd, first, normal, depth);
    push::<THREE_D>(crowd, second, -normal, depth);
    Some(depth)
}

/// Moves an agent along `normal`, and takes away the part of its speed that ran against it.
#[inline(always)]
fn push<const THREE_D: bool>(crowd: &mut Crowd, agent: usize, normal: Vec3, depth: f32) {
    let forward = crowd.forward(agent);
    let against = if THREE_D { forward.dot(normal) } else { forward.xy().dot(normal.xy()) }.clamp(-1.0, 0.0);
    let (pack, lane) = crowd.slot_mut(agent);
    pack.position[0].0[lane] += normal.x * depth;
    pack.position[1].0[lane] += normal.y * depth;
    if THREE_D && pack.flying >> lane & 1 == 1 {
        pack.position[2].0[lane] += normal.z * depth;
    }
    pack.speed.0[lane] *= 1.0 - against * against;
}

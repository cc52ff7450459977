//! Ruling out the targets that lie between an agent's rays, which most do.
//!
//! The broad phase works on 16-bit integers, so that one operation serves twice as many targets. Its margins cover all
//! rounding, its own and that of the exact test: it never drops a target that a ray meets.

use super::rays::Eyes;
use super::targets::Targets;
use super::{Lanes, Vectors};
use crate::geometry::{Vec2, Vec3};
use crate::simd::*;

/// Blocks of targets whose lanes fill one `u128`.
pub(super) const BATCH: usize = 8;

/// What stands for 1 in a unit vector.
const ONE: f32 = 32_767.0;
/// Rounding moves a target by less than this many cells.
const ROUNDING: f32 = 14.0;
/// The exact test's squared chord is wrong by less than this share of the squared distance.
const CHORD_ERROR: f32 = 2e-6;

type Row = [i16; LANES];

/// The planes through one of the body's axes in which a fan's rays lie, all mirrored into one quadrant.
#[derive(Default)]
struct Sheets {
    /// Whether one runs straight ahead, and whether one runs straight aside.
    square: [bool; 2],
    /// The others, as unit vectors: ahead and aside.
    oblique: Vec<[Row; 2]>,
}

impl Sheets {
    fn of(directions: impl Iterator<Item = Vec2>) -> Self {
        let mut sheets = Self::default();
        for direction in directions {
            // A ray along the axis lies in every plane.
            let unit = if direction.length() > 0.0 { direction / direction.length() } else { Vec2::new(1.0, 0.0) };
            let sheet = [unit.x, unit.y].map(|part| [(part.abs() * ONE) as i16; LANES]);
            if sheet[0][0] == 0 || sheet[1][0] == 0 {
                sheets.square[usize::from(sheet[0][0] == 0)] = true;
            } else if !sheets.oblique.contains(&sheet) {
                sheets.oblique.push(sheet);
            }
        }
        sheets
    }

    /// A lower bound on the distance from points to the nearest ray. Both coordinates come without their signs.
    #[inline(always)]
    fn distance<S: Simd>(&self, ahead: Shorts<S>, aside: Shorts<S>) -> Shorts<S> {
        let simd = ahead.simd;
        let mut least = if self.square[0] { aside } else { Shorts::splat(simd, i16::MAX) };
        if self.square[1] {
            least = least.min(ahead);
        }
        for [x, y] in &self.oblique {
            let (x, y) = (Shorts::load_array_ref(simd, x), Shorts::load_array_ref(simd, y));
            least = least.min((multiply_fixed(aside, x) - multiply_fixed(ahead, y)).abs());
        }
        least
    }
}

/// Sixteen targets in the broad phase's numbers.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Coarse {
    /// Cells wrap round, which can only make a far target seem near.
    cell: [Row; 3],
    /// A ray that passes this far from the centre misses.
    clear: Row,
}

/// Sixteen eyes in the broad phase's numbers.
#[derive(Default)]
pub(super) struct CoarseEyes {
    cell: [Row; 3],
    axes: [[Row; 3]; 3],
}

pub(super) struct BroadPhase {
    /// About the body's vertical axis, and about its lateral one.
    sheets: [Sheets; 2],
    /// Whether no ray points backwards.
    faces_ahead: bool,
    /// The centre of a target within range is nearer than this.
    reach: f32,
    /// Cells per unit of length.
    scale: f32,
    /// In cells, the radius of an octagon that holds the centre of every target within range.
    octagon: Row,
    targets: Vec<Coarse>,
}

impl BroadPhase {
    pub(super) fn new(directions: &[Vec3], range: f32, largest_radius: f32) -> Self {
        let sheets = [
            Sheets::of(directions.iter().map(|ray| Vec2::new(ray.x, ray.y))),
            Sheets::of(directions.iter().map(|ray| Vec2::new(ray.x, ray.z))),
        ];
        let faces_ahead = directions.iter().all(|ray| ray.x >= 0.0);
        let reach = (range + largest_radius) * 1.01;
        let scale = scale_below(1 << 14, reach);
        let octagon = [(1.07 * reach * scale + 2.0 * ROUNDING) as i16; LANES];
        Self { sheets, faces_ahead, reach, scale, octagon, targets: Vec::new() }
    }

    /// Takes the targets that later calls test.
    #[inline(always)]
    pub(super) fn load<S: Simd, const THREE_D: bool>(&mut self, simd: S, targets: &Targets) {
        self.targets.resize(targets.blocks.len(), Coarse::default());
        for (coarse, block) in self.targets.iter_mut().zip(&targets.blocks) {
            for axis in 0..if THREE_D { 3 } else { 2 } {
                wrapping_cells(block.center[axis].load(simd), self.scale).store_array(&mut coarse.cell[axis]);
            }
            let widened = (block.radius_squared.load(simd) + CHORD_ERROR * self.reach * self.reach).sqrt();
            // This leaves the lowest number for a lane without a target.
            let clear = max(widened * self.scale + ROUNDING, Floats::splat(simd, i16::MIN.into()));
            to_shorts(clear).store_array(&mut coarse.clear);
        }
    }

    #[inline(always)]
    pub(super) fn coarse_eyes<S: Simd, const THREE_D: bool>(&self, simd: S, eyes: Eyes<'_>) -> CoarseEyes {
        let (mut coarse, dimensions) = (CoarseEyes::default(), if THREE_D { 3 } else { 2 });
        for (axis, Vectors { x, y, z }) in eyes.axes::<S, THREE_D>(simd).into_iter().enumerate().take(dimensions) {
            wrapping_cells(eyes.position[axis].load(simd), self.scale).store_array(&mut coarse.cell[axis]);
            for (row, part) in coarse.axes[axis].iter_mut().zip([x, y, z]).take(dimensions) {
                to_shorts(part * ONE).store_array(row);
            }
        }
        coarse
    }

    /// Those targets of a batch that a ray of the agent in `lane` may meet, one bit each.
    #[inline(always)]
    pub(super) fn remaining<S: Simd, const THREE_D: bool>(
        &self,
        simd: S,
        eyes: &CoarseEyes,
        lane: usize,
        batch: usize,
    ) -> u128 {
        let (origin, [forward, left, up]) = (of_lane(simd, &eyes.cell, lane), &eyes.axes);
        let axes = [of_lane(simd, forward, lane), of_lane(simd, left, lane), of_lane(simd, up, lane)];
        let mut remaining = 0;
        for block in self.targets[batch * BATCH..self.targets.len().min((batch + 1) * BATCH)].iter().rev() {
            remaining = remaining << LANES | u128::from(self.near::<S, THREE_D>(origin, axes, block));
        }
        remaining
    }

    /// In an ensemble, begins `near` with the targets that the agent's rays may meet, and in which episodes. Counts them.
    #[inline(always)]
    pub(super) fn list_near<S: Simd>(&self, simd: S, eyes: Eyes<'_>, near: &mut [(usize, Lanes)]) -> usize {
        let CoarseEyes { cell, axes: [forward, left, up] } = &self.coarse_eyes::<S, false>(simd, eyes);
        let (origin, axes) = (of_all(simd, cell), [of_all(simd, forward), of_all(simd, left), of_all(simd, up)]);
        let (own, mut count) = (eyes.agent.0[0] as u32 as usize, 0);
        for (target, block) in self.targets.iter().enumerate() {
            let lanes = self.near::<S, false>(origin, axes, block) & eyes.lanes;
            near[count] = (target, lanes);
            count += usize::from((lanes != 0) & (target != own));
        }
        count
    }

    /// The lanes of a block whose target a ray from the same lane of `origin` may meet.
    #[inline(always)]
    fn near<S: Simd, const THREE_D: bool>(
        &self,
        origin: [Shorts<S>; 3],
        axes: [[Shorts<S>; 3]; 3],
        block: &Coarse,
    ) -> u64 {
        let simd = origin[0].simd;
        let mut offset = origin;
        for (offset, cell) in offset.iter_mut().zip(&block.cell) {
            *offset = Shorts::load_array_ref(simd, cell) - *offset;
        }
        let signed = dot::<S, THREE_D>(offset, axes[0]);
        let (ahead, aside) = (signed.abs(), dot::<S, THREE_D>(offset, axes[1]).abs());
        let mut off = self.sheets[0].distance(ahead, aside);
        if THREE_D {
            off = off.max(self.sheets[1].distance(ahead, dot::<S, true>(offset, axes[2]).abs()));
        }
        if self.faces_ahead {
            off = off.max(-signed);
        }
        let far = ahead.max(aside) + (ahead.min(aside) >> 2) + (ahead.min(aside) >> 3);
        let near = off.simd_lt(Shorts::load_array_ref(simd, &block.clear))
            & far.simd_lt(Shorts::load_array_ref(simd, &self.octagon));
        near.to_bitmask()
    }
}

#[inline(always)]
fn of_all<S: Simd>(simd: S, [x, y, z]: &[Row; 3]) -> [Shorts<S>; 3] {
    [Shorts::load_array_ref(simd, x), Shorts::load_array_ref(simd, y), Shorts::load_array_ref(simd, z)]
}

#[inline(always)]
fn of_lane<S: Simd>(simd: S, [x, y, z]: &[Row; 3], lane: usize) -> [Shorts<S>; 3] {
    [Shorts::splat(simd, x[lane]), Shorts::splat(simd, y[lane]), Shorts::splat(simd, z[lane])]
}

#[inline(always)]
fn dot<S: Simd, const THREE_D: bool>(a: [Shorts<S>; 3], b: [Shorts<S>; 3]) -> Shorts<S> {
    let flat = multiply_fixed(a[0], b[0]) + multiply_fixed(a[1], b[1]);
    if THREE_D { flat + multiply_fixed(a[2], b[2]) } else { flat }
}

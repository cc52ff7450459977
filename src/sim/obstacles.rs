//! Keeping agents out of balls and walls. No centre ever passes through a wall, however fast or hard pressed.

use super::contacts::SLACK;
use crate::body::{Ball, Lanes, Pack, Vectors};
use crate::geometry::{Edge, Vec2, Walls};
use crate::simd::*;

/// A pack's lists of obstacles hold until an agent has moved this many times its radius.
const LEASH: f32 = 4.0;

/// The obstacles near one pack.
#[derive(Clone, Default)]
pub(super) struct Nearby {
    edges: NearEdges,
    balls: NearBalls,
    /// Who went so far in one step that it could have met an edge which is listed only for the sake of another.
    pub pushed_far: Lanes,
}

/// The balls that a pack's agents can touch while they stay near where the list was made.
#[derive(Clone, Default)]
struct NearBalls {
    anchor: [Block; 3],
    /// Who was in the world then.
    present: Lanes,
    indices: Vec<usize>,
}

impl NearBalls {
    /// Makes the list anew if it no longer holds, and says whether it did.
    #[inline(always)]
    fn refresh<S: Simd, const THREE_D: bool>(&mut self, simd: S, pack: &Pack, balls: &[Ball]) -> bool {
        let position = Vectors::<S, THREE_D>::load(simd, &pack.position);
        let (moved, leash) = (position - Vectors::load(simd, &self.anchor), pack.radius.load(simd) * LEASH);
        if (moved.dot(moved).simd_gt(leash * leash).to_bitmask() | !self.present) & pack.present == 0 {
            return false;
        }
        (self.anchor, self.present) = (pack.position, pack.present);
        let reach = (leash + pack.wall_gap.load(simd)) * 1.01;
        self.indices.resize(balls.len(), 0);
        let mut count = 0;
        for (index, ball) in balls.iter().enumerate() {
            let (offset, reach) = (position - Vectors::splat(simd, ball.center), reach + ball.radius);
            self.indices[count] = index;
            count += usize::from(offset.dot(offset).simd_lt(reach * reach).to_bitmask() & pack.present != 0);
        }
        self.indices.truncate(count);
        true
    }
}

/// The edges that a pack's agents can meet while they stay near where the list was made.
#[derive(Clone, Default)]
struct NearEdges {
    anchor: [Block; 2],
    /// Who was in the world then.
    present: Lanes,
    edges: Vec<Edge>,
}

impl NearEdges {
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S, pack: &Pack, walls: &Walls, step: Floats<S>) {
        let (x, y) = (pack.position[0].load(simd), pack.position[1].load(simd));
        let leash = pack.radius.load(simd) * LEASH;
        let strayed = ((x - self.anchor[0].load(simd)).abs() + (y - self.anchor[1].load(simd)).abs()).simd_gt(leash);
        if (strayed.to_bitmask() | !self.present) & pack.present == 0 {
            return;
        }
        (self.anchor, self.present) = ([pack.position[0], pack.position[1]], pack.present);
        // Room for this step's path, for the bodies, and for the pushes of a corner.
        let reach = max(leash, step) + pack.wall_gap.load(simd) * 2.0;
        let reach = Mask::from_bitmask(simd, pack.present).select(reach, Floats::splat(simd, 0.0));
        self.edges.clear();
        for edge in walls.edges() {
            let (height, along) = locate(edge, x, y);
            let off = max(height.abs(), (along - edge.length / 2.0).abs() - edge.length / 2.0);
            if off.simd_lt(reach).any_true() {
                self.edges.push(*edge);
            }
        }
    }
}

/// Pushes a pack's agents out of each ball, and then out of each wall, by the shortest way.
#[inline(always)]
pub(super) fn keep_out<S: Simd, const THREE_D: bool>(
    simd: S,
    pack: &mut Pack,
    balls: &[Ball],
    walls: &Walls,
    near: &mut Nearby,
) {
    if !balls.is_empty() {
        keep_off_balls::<S, THREE_D>(simd, pack, balls, &mut near.balls);
    }
    if !walls.edges().is_empty() {
        near.pushed_far |= keep_off_walls(simd, pack, walls, &mut near.edges);
    }
}

#[inline(always)]
fn keep_off_balls<S: Simd, const THREE_D: bool>(simd: S, pack: &mut Pack, balls: &[Ball], listed: &mut NearBalls) {
    let present = Mask::from_bitmask(simd, pack.present);
    let gap = pack.wall_gap.load(simd);
    listed.refresh::<S, THREE_D>(simd, pack, balls);
    let mut next = 0;
    while let Some(&index) = listed.indices.get(next) {
        next += 1;
        let ball = balls[index];
        let offset = Vectors::<S, THREE_D>::load(simd, &pack.position) - Vectors::splat(simd, ball.center);
        let (square, reach) = (offset.dot(offset), (gap + ball.radius) * (1.0 - SLACK));
        let hit = square.simd_lt(reach * reach) & present;
        if hit.any_true() {
            let distance = square.sqrt();
            let along_x = Vectors::splat(simd, Vec2::new(1.0, 0.0).with_z(0.0));
            let normal = (offset * distance.recip()).or(distance.simd_gt(1e-9), along_x);
            push(simd, pack, hit, normal, gap + ball.radius - distance);
            if listed.refresh::<S, THREE_D>(simd, pack, balls) {
                next = listed.indices.partition_point(|&other| other <= index);
            }
        }
    }
}

/// Returns the lanes that may have left the two gaps around them, within which every edge is listed.
#[inline(always)]
fn keep_off_walls<S: Simd>(simd: S, pack: &mut Pack, walls: &Walls, listed: &mut NearEdges) -> Lanes {
    let present = Mask::from_bitmask(simd, pack.present);
    let (gap, zero) = (pack.wall_gap.load(simd), Floats::splat(simd, 0.0));
    let (mut x, mut y) = (pack.position[0].load(simd), pack.position[1].load(simd));
    let (old_x, old_y) = (pack.before[0].load(simd), pack.before[1].load(simd));
    // An edge that was neither touched nor crossed in this step is further away than this.
    let reach = gap + (x - old_x).abs() + (y - old_y).abs();
    listed.refresh(simd, pack, walls, reach);
    let touch = present.select(gap * (1.0 - SLACK), Floats::splat(simd, f32::NEG_INFINITY));
    let (mut pushed, mut nearest) = (zero, gap);
    for edge in &listed.edges {
        let (height, along) = locate(edge, x, y);
        let by_line = height.simd_lt(touch) & height.simd_gt(-reach);
        if !by_line.any_true() {
            continue;
        }
        let near = by_line & along.simd_gt(-reach) & along.simd_lt(reach + edge.length);
        if !near.any_true() {
            continue;
        }
        let (old_height, old_along) = locate(edge, old_x, old_y);
        let crossed = height.simd_le(0.0) & old_height.simd_gt(0.0);
        let mut place = along;
        if crossed.any_true() {
            place = crossed.select(old_along + (along - old_along) * (old_height / (old_height - height)), along);
        }
        let mut hit = (crossed | height.simd_gt(0.0)) & place.simd_ge(0.0) & place.simd_le(edge.length);
        let mut normal = Vectors::<S, false>::splat(simd, (-edge.direction.perp()).with_z(0.0));
        let mut distance = height;
        let beside = along.simd_lt(0.0) & near & !hit;
        if edge.convex && beside.any_true() {
            let offset = Vectors { x: x - edge.a.x, y: y - edge.a.y, z: zero };
            let onward = offset.dot(Vectors::splat(simd, walls.edges()[edge.previous].direction.with_z(0.0)));
            let to_corner = offset.dot(offset).sqrt();
            let corner = beside & onward.simd_gt(0.0) & to_corner.simd_lt(touch) & to_corner.simd_gt(0.0);
            normal = (offset * to_corner.recip()).or(corner, normal);
            distance = corner.select(to_corner, distance);
            hit |= corner;
        }
        // A path that passes the edge's line close to its end is checked exactly, below.
        nearest = (near & crossed).select(-gap, nearest);
        hit &= near;
        push(simd, pack, hit, normal, gap - distance);
        pushed += hit.select(gap - distance, zero);
        nearest = hit.select(min(nearest, distance), nearest);
        (x, y) = (pack.position[0].load(simd), pack.position[1].load(simd));
    }
    // Pushes that add up to less than the distance to every wall cannot have taken an agent through one.
    let doubtful = pushed.simd_ge(nearest).to_bitmask() & pack.present;
    if doubtful != 0 {
        undo_crossings(pack, doubtful, walls);
    }
    (pushed + max(reach - gap, gap)).simd_gt(gap * 1.99).to_bitmask() & pack.present
}

/// How far points are from an edge's line, on its free side, and how far along it.
#[inline(always)]
fn locate<S: Simd>(edge: &Edge, x: Floats<S>, y: Floats<S>) -> (Floats<S>, Floats<S>) {
    let (dx, dy) = (x - edge.a.x, y - edge.a.y);
    (dx * edge.direction.y - dy * edge.direction.x, dx * edge.direction.x + dy * edge.direction.y)
}

/// Moves agents along `normal`, and takes away the part of their speed that ran against it.
#[inline(always)]
pub(super) fn push<S: Simd, const THREE_D: bool>(
    simd: S,
    pack: &mut Pack,
    hit: Mask<S>,
    normal: Vectors<S, THREE_D>,
    depth: Floats<S>,
) {
    let position = Vectors::load(simd, &pack.position);
    let mut moved = position + normal * depth;
    moved.z = Mask::from_bitmask(simd, pack.flying).select(moved.z, position.z);
    moved.store_where(hit, &mut pack.position);
    let against =
        max(min(normal.dot(Vectors::load(simd, &pack.forward)), Floats::splat(simd, 0.0)), Floats::splat(simd, -1.0));
    let speed = pack.speed.load(simd);
    pack.speed.store_where(hit, speed * (-(against * against) + 1.0));
    pack.touched |= hit.to_bitmask() & pack.travelling;
}

/// Puts back, at rest, those of `lanes` whose step led through a wall.
#[cold]
fn undo_crossings(pack: &mut Pack, lanes: u64, walls: &Walls) {
    for lane in lanes_of(lanes) {
        let from = Vec2::new(pack.before[0].0[lane], pack.before[1].0[lane]);
        if walls.blocks(from, Vec2::new(pack.position[0].0[lane], pack.position[1].0[lane])) {
            (pack.position[0].0[lane], pack.position[1].0[lane], pack.speed.0[lane]) = (from.x, from.y, 0.0);
            pack.touched |= pack.travelling & 1 << lane;
        }
    }
}

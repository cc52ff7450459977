//! Walking round those who stand. Avoidance alone would halt in the hollow between two of them.

use crate::body::Ball;
use crate::geometry::{Vec2, Walls};

/// A walker begins to swerve this many clearances before a standing group.
const NOTICE: f32 = 12.0;
/// The most groups in a row that one detour passes.
const MAX_SWERVES: usize = 4;
/// With this many clearances from its path to a wall, a walker can pass one who comes the other way.
const TWO_WAY: f32 = 3.0;
/// Points on the half circle round a group, ahead and to the side, at which walls must leave room.
const ARC: [(f32, f32); 5] = [(-0.866, 0.5), (-0.5, 0.866), (0.0, 1.0), (0.5, 0.866), (0.866, 0.5)];

/// `next`, or a point on the tangent past the standing groups in the way, on the side where walls leave more room. If
/// both have enough, on the one with the smaller turn.
pub(crate) fn round_standing(groups: &[Ball], walls: &Walls, position: Vec2, next: Vec2, clearance: f32) -> Vec2 {
    let (length, heading) = ((next - position).length(), (next - position).unit_or_zero());
    let in_the_way = |heading: Vec2, passed: Option<usize>| {
        let blocks = groups.iter().enumerate().filter_map(|(index, group)| {
            let (offset, reach) = (group.center.xy() - position, group.radius + clearance);
            let along = offset.dot(heading);
            let is_near = along > 0.0 && along < length.min(reach + NOTICE * clearance);
            (is_near && heading.cross(offset).abs() < reach && Some(index) != passed).then_some((along, index))
        });
        blocks.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    };
    let Some(first) = in_the_way(heading, None) else { return next };
    let swerve = |side: f32| {
        let mut index = first;
        for _ in 0..MAX_SWERVES {
            let (center, reach) = (groups[index].center.xy(), groups[index].radius + clearance);
            let (distance, towards) = ((center - position).length(), (center - position).unit_or_zero());
            let sine = (reach / distance).min(1.0);
            let tangent = towards * (1.0 - sine * sine).sqrt() + towards.perp() * (side * sine);
            match in_the_way(tangent, Some(index)) {
                Some(other) => index = other,
                None => {
                    let aside = heading.perp() * side;
                    let room = ARC.map(|(ahead, out)| walls.distance(center + (heading * ahead + aside * out) * reach));
                    let is_cut_off = walls.blocks(center, center + aside * reach);
                    return Some((
                        if is_cut_off { 0.0 } else { room.into_iter().fold(TWO_WAY * clearance, f32::min) },
                        tangent,
                    ));
                }
            }
        }
        None
    };
    let ways = [1.0, -1.0].into_iter().filter_map(swerve);
    let best = ways.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.dot(heading).total_cmp(&b.1.dot(heading))));
    best.map_or(next, |(_, way)| position + way * length)
}

//! People who have passed an exit line, and walk on for a few metres.
//!
//! If they vanished at the line, those behind would have nobody to follow, and a door would pass twice as many as it
//! should. They have arrived, so no track or objective has them any more.

use crate::body::Crowd;
use crate::geometry::{Segment, Vec2, Vec3};
use crate::scenario::{Scene, Stop};

/// One who is held up goes after this many seconds.
const LONGEST: f64 = 10.0;

struct Leaver {
    agent: usize,
    /// Its state when it arrived, which it is left in.
    position: Vec3,
    heading: Vec2,
    speed: f32,
    /// How many metres it walks on, and until which step at the most.
    length: f32,
    until: usize,
    /// Whether its exit is drawn on a wall, which must not hold it back.
    passes_wall: bool,
}

#[derive(Default)]
pub(super) struct Leavers(Vec<Leaver>);

impl Leavers {
    /// Notes an agent that has reached `exit` from the point `from`, if it has room to walk on.
    pub(super) fn add(
        &mut self,
        scene: &Scene,
        crowd: &mut Crowd,
        agent: usize,
        (exit, from): (&Stop, Vec2),
        step: usize,
    ) {
        let Some(line @ Segment { a, b }) = exit.line.filter(|_| scene.group(agent).walks_out()) else { return };
        let (position, left) = (crowd.position(agent), (b - a).perp().unit_or_zero());
        let outward = if left.dot(from - a) > 0.0 { -left } else { left };
        let length = scene.way_beyond(crowd, line.nearest(position.xy()), outward);
        if length > 0.0 {
            crowd.journeys[agent].outward = Some(outward);
            let (heading, speed) = (crowd.forward(agent).xy(), crowd.value(agent, |pack| &pack.speed));
            let until = step + scene.step_at(LONGEST);
            self.0.push(Leaver { agent, position, heading, speed, length, until, passes_wall: exit.is_in_wall });
        }
    }

    /// After a step, and after those who arrived in it have left the world: keeps in it those who walk on.
    pub(super) fn update(&mut self, scene: &Scene, crowd: &mut Crowd, step: usize) {
        self.0.retain(|&Leaver { agent, position, heading, speed, length, until, passes_wall }| {
            if passes_wall {
                let asked =
                    crowd.vector(agent, |pack| &pack.controls).length().min(scene.group(agent).actuators.max_speed);
                let way = crowd.forward(agent) * (asked * scene.dt);
                let (pack, lane) = crowd.slot_mut(agent);
                (pack.position[0].0[lane], pack.position[1].0[lane]) =
                    (pack.before[0].0[lane] + way.x, pack.before[1].0[lane] + way.y);
                pack.speed.0[lane] = asked;
            }
            let gone =
                crowd.journeys[agent].outward.map(|outward| outward.dot((crowd.position(agent) - position).xy()));
            let stays = gone.is_some_and(|gone| gone < length) && step < until.min(scene.steps);
            if !stays {
                crowd.set_vector(agent, |pack| &mut pack.position, position);
                crowd.face(agent, heading);
            }
            let (pack, lane) = crowd.slot_mut(agent);
            if stays {
                pack.present |= 1 << lane;
            } else {
                (pack.present, pack.speed.0[lane]) = (pack.present & !(1 << lane), speed);
            }
            stays
        });
    }
}

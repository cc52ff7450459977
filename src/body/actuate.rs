//! From controls to speed and turn rate, and from a wanted velocity back to controls.

use super::{Body, Crowd, Lanes, PITCH, Pack, THROTTLE, TURN};
use crate::geometry::{Vec2, Vec3};
use crate::simd::*;

/// A robot turns only at or below this speed.
const ROBOT_TURNING_SPEED: f32 = 3.0;
/// A steered robot slows down to turn when its heading is off by more than this, in radians.
const ROBOT_AIM: f32 = 0.1;
/// A mouse stops when its forward ray reads this many of its radii, or less.
const MOUSE_STOP_RADII: f32 = 3.0;

/// What one group's bodies can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Actuators {
    pub body: Body,
    pub max_speed: f32,
    pub max_turn_rate: f32,
    /// The change in turn rate per unit of the turn control, at each decision.
    pub turn_gain: f32,
    /// The change in speed per unit of the throttle, at each decision.
    pub throttle_gain: f32,
    /// Seconds between decisions.
    pub interval: f32,
}

impl Actuators {
    /// The throttle that leaves the speed as it is.
    fn idle(&self) -> f32 {
        if matches!(self.body, Body::Mouse | Body::Ship) { 0.0 } else { 0.5 }
    }

    /// Applies the controls of a pack's `lanes`. `ahead` is what their forward rays read, which mice need.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(&self, simd: S, pack: &mut Pack, lanes: Lanes, ahead: Option<&Block>) {
        if self.body == Body::Pedestrian {
            return self.walk(simd, pack, lanes);
        }
        let mask = Mask::from_bitmask(simd, lanes);
        let (zero, limit) = (Floats::splat(simd, 0.0), Floats::splat(simd, self.max_turn_rate));
        let thrust = (pack.controls[THROTTLE].load(simd) - self.idle()) * self.throttle_gain;
        let mut speed = min(max(pack.speed.load(simd) + thrust, zero), Floats::splat(simd, self.max_speed));
        let mut turn = pack.spin[0].load(simd) + (pack.controls[TURN].load(simd) - 0.5) * self.turn_gain;
        let rate = if self.body == Body::Ship {
            let pitch = pack.spin[1].load(simd) + (pack.controls[PITCH].load(simd) - 0.5) * self.turn_gain;
            let rate = (turn * turn + pitch * pitch).sqrt();
            let shrink = rate.simd_gt(limit).select(limit / rate, Floats::splat(simd, 1.0));
            turn *= shrink;
            pack.spin[1].store_where(mask, pitch * shrink);
            min(rate, limit)
        } else {
            turn = min(max(turn, -limit), limit);
            if self.body == Body::Robot {
                turn = speed.simd_gt(ROBOT_TURNING_SPEED).select(zero, turn);
            }
            turn.abs()
        };
        if let (Body::Mouse, Some(ahead)) = (self.body, ahead) {
            speed = ahead.load(simd).simd_le(pack.radius.load(simd) * MOUSE_STOP_RADII).select(zero, speed);
        }
        pack.speed.store_where(mask, speed);
        pack.spin[0].store_where(mask, turn);
        pack.turn_rate.store_where(mask, rate);
    }

    /// Pedestrians take the velocity in their controls, and face along it. Who stands keeps the heading.
    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, pack: &mut Pack, lanes: Lanes) {
        let mask = Mask::from_bitmask(simd, lanes);
        let (vx, vy) = (pack.controls[0].load(simd), pack.controls[1].load(simd));
        let speed = (vx * vx + vy * vy).sqrt();
        let moving = speed.simd_gt(1e-6);
        let (old_x, old_y) = (pack.forward[0].load(simd), pack.forward[1].load(simd));
        let (x, y) = (moving.select(vx / speed, old_x), moving.select(vy / speed, old_y));
        // The chord between the two headings, which is their angle while that is small.
        let chord = ((x - old_x) * (x - old_x) + (y - old_y) * (y - old_y)).sqrt();
        pack.turn_rate.store_where(mask, chord / self.interval);
        pack.speed.store_where(mask, moving.select(min(speed, Floats::splat(simd, self.max_speed)), speed * 0.0));
        pack.forward[0].store_where(mask, x);
        pack.forward[1].store_where(mask, y);
        pack.left[0].store_where(mask, -y);
        pack.left[1].store_where(mask, x);
    }
}

/// Sets the controls that bring an agent nearest to the velocity `wanted`.
///
/// It asks for a turn rate of `gain` times the angle to go, and for the part of the speed that lies along its
/// heading. The controls stay between 0 and 1, so a steered body can do nothing that a network could not.
#[inline(always)]
pub(crate) fn steer(crowd: &mut Crowd, agent: usize, body: &Actuators, wanted: Vec3, gain: f32) {
    match body.body {
        Body::Pedestrian => crowd.set_vector(agent, |pack| &mut pack.controls, wanted),
        _ => steer_vehicle(crowd, agent, body, wanted, gain),
    }
}

fn steer_vehicle(crowd: &mut Crowd, agent: usize, body: &Actuators, wanted: Vec3, gain: f32) {
    let (forward, left) = (crowd.forward(agent), crowd.vector(agent, |pack| &pack.left));
    let ahead = wanted.dot(forward);
    // A positive pitch takes the heading away from forward x left.
    let aside = Vec2::new(wanted.dot(left), -wanted.dot(forward.cross(left)));
    let angle = if wanted == Vec3::ZERO { 0.0 } else { libm::atan2f(aside.length(), ahead) };
    let towards = if aside.length() > 1e-12 { aside / aside.length() } else { Vec2::new(1.0, 0.0) };
    let spin = towards * (gain * angle).min(body.max_turn_rate);
    let speed = match body.body {
        Body::Robot if angle > ROBOT_AIM => ahead.clamp(0.0, 0.9 * ROBOT_TURNING_SPEED),
        _ => ahead.max(0.0),
    };
    let (pack, lane) = crowd.slot_mut(agent);
    let control = |idle: f32, change: f32, gain: f32| (idle + change / gain).clamp(0.0, 1.0);
    pack.controls[TURN].0[lane] = control(0.5, spin.x - pack.spin[0].0[lane], body.turn_gain);
    pack.controls[PITCH].0[lane] = control(0.5, spin.y - pack.spin[1].0[lane], body.turn_gain);
    pack.controls[THROTTLE].0[lane] = control(body.idle(), speed - pack.speed.0[lane], body.throttle_gain);
}

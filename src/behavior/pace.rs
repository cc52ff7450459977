//! Zones, for the pedestrians whom a network drives and who so have no preferred speed to scale.

use crate::body::Crowd;
use crate::scenario::Scene;

/// For each agent, what its speed was multiplied by at the last decision.
pub(crate) struct Pace(Vec<f32>);

impl Pace {
    pub(crate) fn new(scene: &Scene) -> Option<Self> {
        (!scene.zones.is_empty()).then(|| Self(vec![1.0; scene.agents()]))
    }

    /// Scales the velocity that each network asks for. That is a change to the present one, which was scaled before.
    pub(crate) fn apply(&mut self, scene: &Scene, crowd: &mut Crowd, has_model: impl Fn(usize) -> bool) {
        for (agent, last) in self.0.iter_mut().enumerate() {
            if has_model(agent) || crowd.hesitates(agent) || !crowd.is(agent, |pack| pack.present) {
                continue;
            }
            let factor = scene.speed_factor(crowd.position(agent).xy());
            let asked = crowd.vector(agent, |pack| &pack.controls) + crowd.velocity(agent) * (1.0 / *last - 1.0);
            let within_reach = (scene.group(agent).actuators.max_speed / asked.length()).min(1.0);
            crowd.set_vector(agent, |pack| &mut pack.controls, asked * (within_reach * factor));
            *last = factor;
        }
    }
}

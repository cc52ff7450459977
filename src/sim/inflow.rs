//! Letting in the people of groups that enter at a rate.

use std::ops::Range;

use crate::body::{Crowd, Locator};
use crate::scenario::Scene;

pub(super) struct Inflows {
    /// For each such group, those whose time has not come.
    coming: Vec<Range<usize>>,
    /// Those whose time has come, and whose place was taken.
    held_up: Vec<usize>,
    /// For each agent, the step at which it entered, if it is of such a group.
    pub entered_at: Vec<Option<u32>>,
    present: Locator,
}

impl Inflows {
    pub(super) fn new(scene: &Scene) -> Option<Self> {
        let groups = scene.groups.iter().filter(|group| group.spec.inflow.is_some());
        let coming = Vec::from_iter(groups.map(|group| group.agents.clone()));
        (!coming.is_empty()).then(|| Self {
            coming,
            held_up: Vec::new(),
            entered_at: vec![None; scene.agents()],
            present: Locator::default(),
        })
    }

    /// Lets in each whose time has come, unless somebody is within the group's `spacing` of its place.
    pub(super) fn admit(&mut self, scene: &Scene, crowd: &mut Crowd, step: usize) {
        let Self { coming, held_up, entered_at, present } = self;
        for agents in coming {
            while agents.start < agents.end && scene.entry_step(agents.start) <= step {
                held_up.extend(agents.next());
            }
        }
        if held_up.is_empty() {
            return;
        }
        present.rebuild(crowd, crowd.present());
        let mut entered = Vec::new();
        held_up.retain(|&agent| {
            let (place, spacing) = (crowd.position(agent), scene.group(agent).spec.spacing as f32);
            let mut is_taken = entered.iter().any(|&other| (crowd.position(other) - place).length() < spacing);
            present.for_each_within(place, spacing, |_| is_taken = true);
            if !is_taken {
                crowd.admit(agent);
                entered.push(agent);
                entered_at[agent] = Some(step as u32);
            }
            is_taken
        });
    }
}

//! The short cuts of a step, against plain passes over everything.

use super::contacts::{Contacts, separate};
use super::obstacles::{Nearby, keep_out};
use crate::body::tests::crowd;
use crate::body::{Ball, Crowd};
use crate::geometry::{Vec3, Walls};
use crate::random::Rng;
use crate::simd::{Block, LANES, same_on_every_level, vectorize};

fn state(crowd: &Crowd) -> Vec<([Block; 3], Block, u64)> {
    crowd.packs.iter().map(|pack| (pack.position, pack.speed, pack.touched)).collect()
}

fn solid_crowd(rng: &mut Rng, count: usize, area: (f32, f32), three_d: bool) -> Crowd {
    let mut crowd = crowd(rng, count, area, if count > 256 { 0.5 } else { 0.9 }, three_d);
    for pack in &mut crowd.packs {
        (pack.solid, pack.flying) = (rng.bits() | rng.bits(), if three_d { !0 } else { 0 });
        (pack.speed, pack.wall_gap) = (Block([1.0; LANES]), pack.radius);
    }
    crowd
}

fn contacts_are_those_of_all_pairs<const THREE_D: bool>() {
    let (mut rng, mut touched) = (Rng::new(2), 0);
    for case in 0..40 {
        let area = ([0.0, 9e4][rng.below(2)], [3.0, 15.0, 40.0, 5000.0][case % 4]);
        let start = solid_crowd(&mut rng, [2, 17, 80, 250, 400][case % 5], area, THREE_D);
        let mut expected = start.clone();
        for first in start.present() {
            for second in start.present().filter(|&second| second > first) {
                separate::<THREE_D>(&mut expected, [first, second]);
            }
        }
        let found = same_on_every_level(|| {
            let (mut crowd, mut contacts) = (start.clone(), Contacts::new(&start));
            vectorize!(simd => contacts.resolve::<_, THREE_D>(simd, &mut crowd));
            state(&crowd)
        });
        assert!(found == state(&expected), "case {case}");
        touched += expected.count(|pack| pack.touched);
    }
    assert!(touched > 500, "{touched}");
}

#[test]
fn contacts_are_those_of_a_pass_over_all_pairs() {
    contacts_are_those_of_all_pairs::<false>();
    contacts_are_those_of_all_pairs::<true>();
}

#[test]
fn a_list_of_near_balls_misses_none_even_after_a_long_push() {
    let mut rng = Rng::new(3);
    let mut draw = |reach: f64| Vec3::new(rng.between(-reach, reach) as f32, rng.between(-reach, reach) as f32, 0.0);
    let balls: Vec<Ball> = (0..30).map(|index| Ball { center: draw(60.0), radius: [1.0, 15.0][index % 2] }).collect();
    let mut listed = solid_crowd(&mut Rng::new(4), 3, (0.0, 40.0), true);
    let (mut plain, mut near) = (listed.clone(), Nearby::default());
    let open = Walls::default();
    for step in 0..300 {
        for agent in 0..listed.len {
            let place = if step % 30 == 0 { draw(50.0) } else { listed.position(agent) + draw(0.7) };
            for crowd in [&mut listed, &mut plain] {
                crowd.set_vector(agent, |pack| &mut pack.position, place);
            }
        }
        vectorize!(simd => keep_out::<_, true>(simd, &mut listed.packs[0], &balls, &open, &mut near));
        for &ball in &balls {
            vectorize!(simd => keep_out::<_, true>(simd, &mut plain.packs[0], &[ball], &open, &mut Nearby::default()));
        }
        assert_eq!(state(&listed), state(&plain), "step {step}");
    }
    assert_ne!(listed.packs[0].touched, 0);
}

use super::*;

const HALL: &str = "POLYGON ((0 0, 10 0, 10 6, 0 6))";

/// Straight between `corners`, with a point every 10 cm.
fn walk(corners: &[Point]) -> Walk {
    let legs = corners.windows(2).map(|ends| Segment::from([ends[0], ends[1]]));
    let points = legs.flat_map(|leg| {
        let steps = (leg.length() * 10.0).ceil() as usize;
        (0..=steps).map(move |step| leg.at(step as f32 / steps as f32))
    });
    Walk { points: points.collect(), is_cut_off: [false; 2], ends_briskly: false }
}

fn floor(wkt: &str, paths: &[&[Point]]) -> Floor {
    Floor::new(&Geometry::from_wkt(wkt).unwrap(), paths.iter().map(|path| walk(path)))
}

fn pieces(floor: &Floor) -> Vec<[Point; 2]> {
    let pieces = floor.openings.iter().flat_map(|opening| &opening.pieces);
    pieces.map(|piece| [piece.a, piece.b].map(|end| Origin::default().to_user_rounded(end))).collect()
}

#[test]
fn only_the_stretch_that_people_use_is_opened() {
    let floor = floor(HALL, &[&[[0.4, 2.0], [5.0, 2.0]], &[[0.6, 2.5], [5.0, 2.5]], &[[5.0, 5.0], [12.0, 5.0]]]);
    assert_eq!(pieces(&floor), [[[10.0, 5.3], [10.0, 4.7]], [[0.0, 1.7], [0.0, 2.8]]]);
    assert_eq!(Vec::from_iter(floor.openings.iter().map(|opening| opening.walks.clone())), [vec![2], vec![0, 1]]);
    let is_free = |point: Point| floor.limits.is_free(point.into());
    assert_eq!([[-0.2, 2.0], [-0.4, 2.0], [-0.2, 4.0], [12.2, 5.0]].map(is_free), [true, false, false, true]);
    let (inside, outside) = (Vec2::new(1.0, 2.0), Vec2::new(-1.0, 2.0));
    assert!(floor.limits.blocks(inside, outside) && !floor.walls.blocks(inside, outside));
}

#[test]
fn leaning_heads_and_a_lost_track_open_nothing() {
    let leaning: [&[Point]; 3] =
        [&[[2.0, 0.3], [6.0, -0.1]], &[[2.0, 0.2], [6.2, -0.2]], &[[2.0, 1.0], [4.0, -0.3], [6.0, 1.0]]];
    assert!(floor(HALL, &[&leaning[..], &[&[[5.0, 3.0], [5.0, 5.6]]]].concat()).openings.is_empty());
}

#[test]
fn people_whom_the_last_frame_catches_before_a_wall_open_nothing() {
    let queue = [4.0, 4.5].map(|x| Walk { is_cut_off: [false, true], ..walk(&[[x, 3.0], [x, 5.6]]) });
    assert!(Floor::new(&Geometry::from_wkt(HALL).unwrap(), queue.into_iter()).openings.is_empty());
}

#[test]
fn one_person_who_strides_up_to_the_outline_opens_it() {
    let last = Walk { is_cut_off: [true; 2], ends_briskly: true, ..walk(&[[4.0, 3.0], [4.0, 5.8]]) };
    let floor = Floor::new(&Geometry::from_wkt(HALL).unwrap(), [last, walk(&[[2.0, 2.0], [5.0, 2.0]])].into_iter());
    assert_eq!(pieces(&floor), [[[3.7, 6.0], [4.3, 6.0]]]);
}

#[test]
fn an_opening_goes_round_a_corner_of_the_view_and_not_round_the_end_of_a_wall() {
    let round_corner = floor(HALL, &[&[[-1.0, 0.0], [3.0, 2.0]], &[[0.0, -1.0], [2.0, 3.0]]]);
    assert_eq!(round_corner.openings.len(), 1);
    let divided =
        floor(&format!("{HALL} LINESTRING (0 3, 8 3)"), &[&[[-2.0, 2.8], [5.0, 2.8]], &[[-2.0, 3.2], [5.0, 3.2]]]);
    assert_eq!(divided.openings.len(), 2);
    for x in [-0.1, -1.0, -2.0] {
        assert!(divided.limits.blocks(Vec2::new(x, 2.6), Vec2::new(x, 3.6)), "{x}");
    }
}

#[test]
fn people_who_pass_between_rooms_that_touch_open_a_doorway() {
    let floor = floor(&format!("{HALL} POLYGON ((10 0, 20 0, 20 6, 10 6))"), &[&[[5.0, 2.0], [15.0, 2.0]]]);
    assert!(floor.openings.iter().all(|opening| opening.porch.is_empty()));
    let blocks = |y: f32| floor.limits.blocks(Vec2::new(9.0, y), Vec2::new(11.0, y));
    assert_eq!([2.0, 4.0].map(blocks), [false, true]);
}

#[test]
fn stated_openings_are_the_only_ones() {
    let mut plan = Geometry::from_wkt(HALL).unwrap();
    plan.openings = Some(vec![[[0.0, 1.0], [0.02, 4.0]]]);
    plan.check_openings().unwrap();
    let floor = Floor::new(&plan, [walk(&[[-2.0, 2.0], [12.0, 2.0]])].into_iter());
    assert_eq!(pieces(&floor), [[[0.0, 1.0], [0.0, 4.0]]]);
    for wrong in [[[1.0, 1.0], [1.0, 4.0]], [[0.0, 5.0], [0.0, 7.0]], [[0.0, 1.0], [0.0, 1.0]]] {
        plan.openings = Some(vec![wrong]);
        assert!(plan.check_openings().unwrap_err().to_string().contains("does not lie on the outline"));
    }
}

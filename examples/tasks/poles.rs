//! Two poles on a cart. It needs only `libm`, so the benchmarks give other libraries the same code.

const GRAVITY: f64 = 9.8;
const CART_MASS: f64 = 1.0;
const CART_FRICTION: f64 = 5e-4;
const HINGE_FRICTION: f64 = 2e-6;
/// The mass and half the length of each pole.
const POLES: [(f64, f64); 2] = [(0.1, 0.5), (0.01, 0.05)];
const MAX_FORCE: f64 = 10.0;
const TRACK_END: f64 = 2.4;
const FALLEN: f64 = 36_f64.to_radians();
const START_ANGLE: f64 = 1_f64.to_radians();
/// The network decides once in two steps of this many seconds.
const DT: f64 = 0.01;
pub const DECISIONS: u32 = 100_000;

pub const SOLVED: f64 = 0.0;

/// The cart's position and the poles' angles, then the rates of those three.
type State = [f64; 6];
/// What each part of the state is divided by, to lie within about ±1.
const SCALES: State = [TRACK_END, FALLEN, FALLEN, 2.0, 2.0, 2.0];
pub const INPUTS: [&str; 6] = ["cart", "long_pole", "short_pole", "cart_rate", "long_pole_rate", "short_pole_rate"];

#[inline(always)]
fn rates(state: State, force: f64) -> State {
    let speed = state[3];
    let mut push = force - if speed == 0.0 { 0.0 } else { CART_FRICTION.copysign(speed) };
    let mut inertia = CART_MASS;
    let mut poles = [(0.0, 0.0, 0.0); 2];
    for pole in 0..2 {
        let ((mass, length), spin) = (POLES[pole], state[4 + pole]);
        let (sin, cos) = libm::sincos(state[1 + pole]);
        let restraint = HINGE_FRICTION * spin / (mass * length) - GRAVITY * sin;
        push += mass * length * spin * spin * sin + 0.75 * mass * cos * restraint;
        inertia += mass * (1.0 - 0.75 * cos * cos);
        poles[pole] = (length, cos, restraint);
    }
    let acceleration = push / inertia;
    let [long, short] = poles.map(|(length, cos, restraint)| -0.75 * (acceleration * cos + restraint) / length);
    [speed, state[4], state[5], acceleration, long, short]
}

fn runge_kutta(state: State, force: f64) -> State {
    let ahead = |rate: State, time: f64| std::array::from_fn(|i| state[i] + time * rate[i]);
    let k1 = rates(state, force);
    let k2 = rates(ahead(k1, DT / 2.0), force);
    let k3 = rates(ahead(k2, DT / 2.0), force);
    let k4 = rates(ahead(k3, DT), force);
    ahead(std::array::from_fn(|i| k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]), DT / 6.0)
}

/// How many decisions short of success the poles fell, or the cart left the track.
pub fn fitness(mut network: impl FnMut([f64; 6]) -> f64) -> f64 {
    let mut state: State = [0.0, START_ANGLE, 0.0, 0.0, 0.0, 0.0];
    for decision in 0..DECISIONS {
        let senses = std::array::from_fn(|i| state[i] / SCALES[i]);
        let force = MAX_FORCE * (2.0 * network(senses) - 1.0);
        state = runge_kutta(runge_kutta(state, force), force);
        if state[0].abs() > TRACK_END || state[1].abs() > FALLEN || state[2].abs() > FALLEN {
            return f64::from(DECISIONS - decision);
        }
    }
    SOLVED
}

#[test]
fn the_energy_changes_by_the_work_of_the_force() {
    let energy = |state: State| {
        let pole = |(pole, (mass, length)): (usize, (f64, f64))| {
            let (speed, swing, cos) = (state[3], length * state[4 + pole], libm::cos(state[1 + pole]));
            mass * (speed * speed / 2.0 + speed * swing * cos + 2.0 / 3.0 * swing * swing + GRAVITY * length * cos)
        };
        CART_MASS * state[3] * state[3] / 2.0 + POLES.into_iter().enumerate().map(pole).sum::<f64>()
    };
    let start = [0.0, 0.3, 0.1, 0.0, 0.0, 0.0];
    let end = (0..30).fold(start, |state, _| runge_kutta(state, 2.0));
    let work = (2.0 - CART_FRICTION) * end[0];
    assert!(work > 0.1 && (energy(end) - energy(start) - work).abs() < 1e-4, "{end:?}");
}

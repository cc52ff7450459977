//! Figure 6 of Charalambous et al. (2014): ORCA's time horizon against its outliers in the bottleneck.

use crate::support::Sandbox;

/// With the paper's two metrics.
const SCENARIO: &str = r#"
replay.dataset = "bottleneck_250"
detector.metrics = ["curvature.mean", "nearest_distance.mean"]
"#;

/// The mean outlier rate of five episodes.
fn outlier_rate(radius: f64, horizon: f64) -> f64 {
    let sandbox = Sandbox::new();
    sandbox.write("real.toml", SCENARIO);
    let parameters = format!(
        "controller.orca.parameters = {{ radius = {radius}, preferred_speed = 1.4, time_horizon = {horizon}, \
         time_horizon_obstacle = 2 }}"
    );
    let rate = |seed: u64| {
        let answer = sandbox.json(&["simulate", "real.toml", "--seed", &seed.to_string(), "--set", &parameters]);
        answer["objectives"]["outlier_rate"].as_f64().unwrap()
    };
    (1..=5).map(rate).sum::<f64>() / 5.0
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn a_long_horizon_gives_fewer_outliers_for_slim_agents_and_more_for_wide_ones() {
    let [slim, wide] = [0.2, 0.3].map(|radius| [1.0, 10.0].map(|horizon| outlier_rate(radius, horizon)));
    println!("outliers at 1 s and 10 s: {slim:.3?} with a radius of 0.2 m, and {wide:.3?} with 0.3 m");
    assert!(slim[1] < 0.8 * slim[0] && wide[0] < 0.8 * wide[1]);
}

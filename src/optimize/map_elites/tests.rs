use std::collections::BTreeSet;

use super::*;
use crate::genome::Parameter;
use crate::optimize::{Algorithm, Search};

fn space() -> Space {
    let parameters = (0..6).map(|index| Parameter::new(format!("x{index}"), -5.0, 5.0, 3.0));
    parameters.fold(Space::new(), Space::parameter).descriptors(["first", "second", "third"])
}

/// The first two parameters are the descriptors, on unlike scales. They cost nothing from -2 to 2.
fn score(genome: &Genome) -> Score {
    let x = &genome.parameters;
    let outside: f64 = x[..2].iter().map(|x| 5.0 * (x.abs() - 2.0).max(0.0)).sum();
    Score::new(outside + x[2..].iter().map(|x| x * x).sum::<f64>()).descriptors([1000.0 + 100.0 * x[0], x[1], x[2]])
}

fn algorithm(settings: &str) -> Algorithm {
    Algorithm::from_table(State::NAME, settings.parse().unwrap()).unwrap()
}

fn step(search: &mut Search, score: impl Fn(&Genome) -> Score) {
    let scores = Vec::from_iter(search.ask().iter().map(score));
    search.tell(&scores).unwrap();
}

fn searched(settings: &str, generations: usize, score: impl Fn(&Genome) -> Score) -> Search {
    let mut search = Search::new(&algorithm(settings), &space(), 1).unwrap();
    (0..generations).for_each(|_| step(&mut search, &score));
    search
}

fn good_elites(search: &Search) -> usize {
    search.front().iter().filter(|(_, score)| score.fitness < 2.0).count()
}

#[test]
fn the_ranges_find_the_good_region_and_its_cells_are_filled() {
    let search = searched("", 1000, score);
    let grid = search.grid().unwrap();
    for ([low, high], (middle, unit)) in grid.ranges.into_iter().zip([(1000.0, 100.0), (0.0, 1.0)]) {
        assert!([middle - low, high - middle].iter().all(|reach| (2.0..5.0).contains(&(reach / unit))), "{grid:?}");
    }
    assert!(good_elites(&search) >= 30, "{}", good_elites(&search));
    let mut cells = BTreeSet::new();
    for (genome, told) in search.front() {
        let own = score(&genome);
        assert_eq!((told.fitness, &told.descriptors[..2]), (own.fitness, &own.descriptors[..2]));
        assert!(cells.insert(grid.cell_of([own.descriptors[0], own.descriptors[1]])));
    }
}

#[test]
fn falling_thresholds_spread_the_search() {
    let filled = |rate: f64| {
        let settings = format!("x_range = [800, 1200]\ny_range = [-2, 2]\nceiling = 2\nlearning_rate = {rate}");
        // A slope, down which plain CMA-ES runs to one cell.
        let sloping = |genome: &Genome| {
            let [x, y] = [0, 1].map(|at| genome.parameters[at]);
            Score { fitness: score(genome).fitness + 0.2 * (x * x + y * y), ..score(genome) }
        };
        let search = searched(&settings, 600, sloping);
        assert_eq!(search.grid().unwrap().ranges, [[800.0, 1200.0], [-2.0, 2.0]]);
        good_elites(&search)
    };
    let (annealed, plain) = (filled(0.2), filled(0.0));
    assert!(annealed > 90 && annealed > plain + 10, "{annealed} against {plain}");
}

#[test]
fn a_map_resumes_with_any_descriptors() {
    let odd = [f64::NAN, f64::INFINITY, f64::MAX, -1e300, 1e300, 0.0, 5e-324];
    let hostile = |genome: &Genome| {
        let pick = |at: usize| odd[(genome.parameters[at].abs() * 1e6) as usize % odd.len()];
        Score::new(pick(3)).descriptors([pick(0), pick(1), 0.0])
    };
    let algorithm = algorithm("emitters = 2");
    for score in [&score as &dyn Fn(&Genome) -> Score, &hostile] {
        let mut search = Search::new(&algorithm, &space(), 1).unwrap();
        for _ in 0..70 {
            step(&mut search, score);
            search = Search::restore(&algorithm, &space(), &search.save()).unwrap();
        }
        assert!(search.save() == searched("emitters = 2", 70, score).save() && search.front().len() > 1);
    }
}

#[test]
fn after_forgetting_every_elite_has_the_score_and_the_cell_of_the_last_generation() {
    let mut search = searched("", 100, score);
    let before = search.front().len();
    search.forget_scores();
    assert_eq!((search.front().len(), search.ask().len()), (before, before + 9));
    let later = |genome: &Genome| {
        let Score { fitness, descriptors, .. } = score(genome);
        Score::new(fitness + 100.0).descriptors(descriptors.iter().map(|value| -value))
    };
    step(&mut search, later);
    assert!(search.front().len() > 10);
    for (genome, told) in search.front() {
        assert_eq!((told.fitness, told.descriptors[0]), (later(&genome).fitness, later(&genome).descriptors[0]));
    }
}

#[test]
fn axes_are_found_by_name_and_scores_must_have_them() {
    let search = searched("axes = ['third', 'first']", 3, score);
    assert_eq!(search.grid().unwrap().axes, ["third", "first"]);
    assert!(search.front().iter().all(|(genome, told)| told.descriptors[2] == genome.parameters[2]));
    let refusal = |settings, space: Space| Search::new(&algorithm(settings), &space, 1).unwrap_err().to_string();
    assert!(refusal("axes = ['first', 'secnd']", space()).contains("did you mean `second`"));
    assert!(refusal("", space().descriptors(["first"])).contains("only `first`"));
    let mut search = searched("", 0, score);
    let plain = vec![Score::new(1.0); search.ask().len()];
    assert!(search.tell(&plain).unwrap_err().to_string().contains("a score has 0 descriptors"));
    for bad in ["axes = ['a']", "axes = ['a', 'a']", "x_range = [1, 1]", "y_range = [0, inf]", "ceiling = nan"] {
        assert!(Algorithm::from_table(State::NAME, bad.parse().unwrap()).is_err(), "{bad}");
    }
}

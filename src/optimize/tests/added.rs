//! What the registry and a search make of an algorithm that is written carelessly.

use ndarray::{Array2, array};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::*;
use crate::optimize::erased::Entry;
use crate::random::Rng;

/// It has none of serde's attributes.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Plain {
    rows: usize,
    columns: usize,
}

/// It is never registered, since every registered algorithm must keep the contract.
#[derive(Serialize, Deserialize)]
struct Careless {
    genes: Array2<f64>,
    best: f64,
}

impl Optimizer for Careless {
    const NAME: &'static str = "cne";
    const DESCRIPTION: &'static str = "";
    type Settings = Plain;

    fn new(settings: &Plain, _: &Encoding, _: &mut Rng) -> Result<Self> {
        Ok(Self { genes: Array2::zeros((settings.rows, settings.columns)), best: f64::INFINITY })
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        encoding.genomes(self.genes.view())
    }

    fn tell(&mut self, scores: &[Score], _: &Encoding, _: &mut Rng) -> Result<()> {
        self.best = scores[0].fitness;
        Ok(())
    }

    fn asks_for_start(&self) -> bool {
        true
    }
}

fn careless(settings: &str) -> Result<Algorithm> {
    Algorithm::of(Entry::of::<Careless>(), settings.parse().unwrap())
}

#[test]
fn a_name_belongs_to_one_algorithm() {
    let names = registered();
    assert_eq!(names, [Algorithm::NAMES, &["de"]].concat());
    assert!(Registry::global().add_algorithm::<Careless>().unwrap_err().to_string().contains("registered already"));
    assert_eq!(registered(), names);
}

#[test]
fn plain_settings_have_defaults_and_refuse_a_misspelt_key() {
    let algorithm = careless("rows = 2").unwrap();
    assert_eq!(algorithm.to_table(), "rows = 2\ncolumns = 0".parse().unwrap());
    assert_eq!(algorithm.schema(&mut schemars::SchemaGenerator::default()).get("required"), None);
    assert!(careless("rowz = 2").unwrap_err().to_string().contains("did you mean `rows`"));
}

#[test]
fn a_generation_that_is_empty_or_misshapen_is_an_error() {
    for (settings, fault) in [("columns = 2", "asks for no genome"), ("rows = 1\ncolumns = 3", "3 genes, but needs 2")]
    {
        let found = minimize(&careless(settings).unwrap(), &cube(2, 0.0, 1.0, 0.5), 1, Stop::after(9), sphere);
        assert!(found.unwrap_err().to_string().contains(fault), "{fault}");
    }
}

#[test]
fn a_state_is_told_finite_fitness_and_one_that_holds_an_infinity_says_so() {
    let (algorithm, space) = (careless("rows = 1\ncolumns = 1").unwrap(), cube(1, 0.0, 1.0, 0.5));
    let mut search = Search::new(&algorithm, &space, 1).unwrap();
    assert!(Search::restore(&algorithm, &space, &search.save()).unwrap_err().to_string().contains("must be finite"));
    search.tell(&[Score::new(f64::NAN)]).unwrap();
    Search::restore(&algorithm, &space, &search.save()).unwrap();
}

#[test]
fn genes_are_rows_in_any_layout_and_are_repaired_to_the_same_genomes() {
    let encoding = Encoding::new(&cube(2, 0.0, 8.0, 4.0)).unwrap();
    let mut genes = array![[1.25, 0.125], [-0.25, 2.5]].reversed_axes();
    let genomes = encoding.genomes(genes.view()).unwrap();
    assert_eq!((&genomes[0].parameters, &genomes[1].parameters), (&vec![6.0, 2.0], &vec![1.0, 4.0]));
    encoding.repair(genes.view_mut()).unwrap();
    assert_eq!(genes, array![[0.75, 0.25], [0.125, 0.5]]);
    assert!(encoding.genomes(array![[0.5, f64::NAN]].view()).unwrap_err().to_string().contains("NaN"));
}

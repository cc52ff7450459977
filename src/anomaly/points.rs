//! Rows of numbers that belong to persons, and the order in which trees store them.

/// Stands for no person: a query by `NOBODY` may have anyone as its neighbour.
pub(super) const NOBODY: u32 = u32::MAX;

/// A row per segment, with the person whose segment it is.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Points {
    pub dims: usize,
    pub values: Vec<f64>,
    pub persons: Vec<u32>,
}

impl Points {
    pub(super) fn new(dims: usize) -> Self {
        Self { dims, values: Vec::new(), persons: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.persons.len()
    }

    pub(super) fn push(&mut self, row: impl IntoIterator<Item = f64>, person: u32) {
        self.values.extend(row);
        self.persons.push(person);
    }

    pub(super) fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.dims..][..self.dims]
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.dims)
    }

    /// Each row with its person.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&[f64], u32)> {
        self.rows().zip(self.persons.iter().copied())
    }

    pub(super) fn column(&self, dim: usize) -> impl Iterator<Item = f64> {
        self.rows().map(move |row| row[dim])
    }

    /// The rows of the persons that `keep` accepts.
    pub(super) fn of(&self, keep: impl Fn(u32) -> bool) -> Self {
        let mut kept = Self::new(self.dims);
        for (row, person) in self.iter().filter(|&(_, person)| keep(person)) {
            kept.push(row.iter().copied(), person);
        }
        kept
    }

    /// The number of rows of each person who has any, fewest first.
    pub(super) fn rows_per_person(&self) -> Vec<usize> {
        let mut persons = self.persons.clone();
        persons.sort_unstable();
        let mut counts: Vec<usize> = persons.chunk_by(|a, b| a == b).map(<[u32]>::len).collect();
        counts.sort_unstable();
        counts
    }
}

/// Orders `count` rows as a k-d tree would, so that every aligned run of `leaf`, `leaf * fan`, `leaf * fan²`, ...
/// rows is compact. `value` gives a row's coordinate.
pub(super) fn tree_order(
    count: usize,
    dims: usize,
    (leaf, fan): (usize, usize),
    value: impl Fn(usize, usize) -> f32,
) -> Vec<usize> {
    /// The rows from which a run's widest axis is estimated.
    const PROBES: usize = 16;
    // A coordinate above and a row below make a key that is unique, and quick to compare.
    let row = |key: u64| key as u32 as usize;
    let mut keys: Vec<u64> = (0..count as u64).collect();
    let mut runs = vec![&mut keys[..]];
    while let Some(run) = runs.pop() {
        if run.len() <= leaf {
            continue;
        }
        let spread = |dim: usize| {
            let probes = || run.iter().step_by(run.len().div_ceil(PROBES)).map(|&key| value(row(key), dim));
            let mean = probes().sum::<f32>() / probes().len() as f32;
            probes().map(|x| (x - mean).abs()).sum::<f32>()
        };
        let widest =
            (0..dims).map(|dim| (spread(dim), dim)).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
        for key in run.iter_mut() {
            *key = u64::from(sortable(value(row(*key), widest))) << 32 | row(*key) as u64;
        }
        let mut child = leaf;
        while child * fan < run.len() {
            child *= fan;
        }
        let middle = run.len().div_ceil(child) / 2 * child;
        run.select_nth_unstable(middle);
        let (low, high) = run.split_at_mut(middle);
        runs.extend([low, high]);
    }
    keys.into_iter().map(row).collect()
}

/// Bits that sort as the number does.
pub(super) fn sortable(value: f32) -> u32 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}

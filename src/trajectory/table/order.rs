//! Whether bare columns are `id frame x y` or `frame id x y`.
//!
//! Read the right way, one id's rows form a path of short, even steps. Read the wrong way, they hop from person to
//! person within a frame.

/// One reading must be this many times smoother than the other.
const CLEAR_RATIO: f64 = 3.0;
/// Fewer steps than this prove nothing.
const FEWEST_STEPS: usize = 3;

/// How paths look if one column is the id.
struct Paths {
    steps: usize,
    /// The mean distance between successive rows.
    stride: f64,
    /// The mean change from one step to the next, if any path has two.
    bend: Option<f64>,
}

impl Paths {
    fn of(rows: &mut [[f64; 4]], id: usize) -> Self {
        rows.sort_unstable_by(|a, b| a[id].total_cmp(&b[id]).then(a[1 - id].total_cmp(&b[1 - id])));
        let (mut steps, mut strides, mut bends, mut bending) = (0, 0.0, 0, 0.0);
        for path in rows.chunk_by(|a, b| a[id] == b[id]) {
            let mut previous: Option<[f64; 2]> = None;
            for two in path.windows(2).filter(|two| two[0][1 - id] != two[1][1 - id]) {
                let step = [two[1][2] - two[0][2], two[1][3] - two[0][3]];
                steps += 1;
                strides += libm::hypot(step[0], step[1]);
                if let Some(before) = previous.replace(step) {
                    bends += 1;
                    bending += libm::hypot(step[0] - before[0], step[1] - before[1]);
                }
            }
        }
        Self { steps, stride: strides / steps.max(1) as f64, bend: (bends > 0).then(|| bending / bends as f64) }
    }

    /// Without two steps in a row there is no sign of an even walk, so a hop counts as a bend too.
    fn roughness(&self) -> f64 {
        self.stride + 2.0 * self.bend.unwrap_or(self.stride)
    }

    fn is_clearly_smoother_than(&self, other: &Self) -> bool {
        self.steps >= FEWEST_STEPS
            && match other.steps {
                0 => self.bend.is_some_and(|bend| 2.0 * bend < self.stride),
                _ => CLEAR_RATIO * self.roughness() < other.roughness(),
            }
    }
}

/// Which of the first two columns is the id, if the rows leave no doubt.
pub(super) fn id_column(rows: &mut [[f64; 4]]) -> Option<usize> {
    let paths = [Paths::of(rows, 0), Paths::of(rows, 1)];
    (0..2).find(|&id| paths[id].is_clearly_smoother_than(&paths[1 - id]))
}

//! Our detectors' kernels. Does the `job`, prints its CPU seconds, and writes its results to `answers`.

use evocrowd::kernels::{Rows, klpe, pareto_ranks, svm};
use kernels::{Result, argument, mean_cpu_seconds, read, write};

fn rows(name: &str) -> Result<Rows> {
    Ok(Rows::new(read(name, f64::from_le_bytes)?, argument("dims")?))
}

fn main() -> Result {
    let mut answers = Vec::new();
    let seconds = match argument::<String>("job")?.as_str() {
        "klpe" => {
            let (reference, queries, k) = (rows("reference")?, rows("queries")?, argument("k")?);
            mean_cpu_seconds(|| klpe(&reference, &queries, k, &mut answers))?
        }
        "svm" => {
            let (reference, queries, nu, gamma) =
                (rows("reference")?, rows("queries")?, argument("nu")?, argument("gamma")?);
            mean_cpu_seconds(|| answers = svm(&reference, &queries, nu, gamma))?
        }
        "pareto" => {
            let (dyads, dims) = (read("dyads", |bytes| f64::from_le_bytes(bytes) as f32)?, argument("dims")?);
            let mut ranks = Vec::new();
            let seconds = mean_cpu_seconds(|| ranks = pareto_ranks(&dyads, dims))?;
            answers.extend(ranks.into_iter().map(f64::from));
            seconds
        }
        other => return Err(format!("there is no job {other}").into()),
    };
    println!("{seconds:e}");
    write("answers", &answers, f64::to_le_bytes)
}

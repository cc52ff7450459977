//! What the programs share: their arguments, files of raw numbers, and the clock.

pub mod crowd;

use std::str::FromStr;

use cpu_time::ProcessTime;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The value of the argument `name=value`.
pub fn argument<T: FromStr>(name: &str) -> Result<T> {
    let value = std::env::args().find_map(|argument| argument.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
    value.ok_or_else(|| format!("give {name}=<{}>", std::any::type_name::<T>()).into())
}

/// The numbers in the file that the argument `name` gives.
pub fn read<T, const N: usize>(name: &str, decode: fn([u8; N]) -> T) -> Result<Vec<T>> {
    Ok(std::fs::read(argument::<String>(name)?)?.as_chunks().0.iter().copied().map(decode).collect())
}

/// Writes numbers to the file that the argument `name` gives.
pub fn write<T: Copy, const N: usize>(name: &str, values: &[T], encode: fn(T) -> [u8; N]) -> Result {
    Ok(std::fs::write(argument::<String>(name)?, Vec::from_iter(values.iter().copied().flat_map(encode)))?)
}

pub fn cpu_seconds(work: impl FnOnce()) -> f64 {
    let start = ProcessTime::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The mean CPU seconds of `work` over as many calls as the argument `repeats` asks for, after one to warm up.
pub fn mean_cpu_seconds(mut work: impl FnMut()) -> Result<f64> {
    let repeats: u32 = argument("repeats")?;
    work();
    Ok(cpu_seconds(|| (0..repeats).for_each(|_| work())) / f64::from(repeats))
}

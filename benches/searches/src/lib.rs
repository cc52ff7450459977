//! The tasks of `examples/`, for the peers in Rust and, as C functions, for those in Python.

#[path = "../../../examples/tasks/poles.rs"]
pub mod poles;
#[path = "../../../examples/tasks/xor.rs"]
pub mod xor;

#[unsafe(no_mangle)]
pub extern "C" fn xor_fitness(network: extern "C" fn(f64, f64) -> f64) -> f64 {
    xor::fitness(|[a, b]| network(a, b))
}

#[unsafe(no_mangle)]
pub extern "C" fn poles_fitness(network: extern "C" fn(f64, f64, f64, f64, f64, f64) -> f64) -> f64 {
    poles::fitness(|[a, b, c, d, e, f]| network(a, b, c, d, e, f))
}

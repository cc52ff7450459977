//! Vector lanes, with the instruction set chosen at run time.
//!
//! Every kernel is written once for 16 lanes of `f32`; narrower processors run each operation in two or four
//! parts. Only operations that IEEE 754 defines exactly are used, so every level gives the same bits.
//!
//! A function that is generic over [`Simd`] must be `#[inline(always)]` and be reached through [`vectorize!`].

use std::cell::Cell;
use std::sync::OnceLock;

use fearless_simd::Level;
pub(crate) use fearless_simd::prelude::*;

use crate::error::{Result, unknown_name};

pub(crate) const LANES: usize = 16;

/// 16 floats in registers.
pub(crate) type Floats<S> = fearless_simd::f32x16<S>;
/// 16 integers in registers.
pub(crate) type Ints<S> = fearless_simd::i32x16<S>;
/// 16 truth values in registers.
pub(crate) type Mask<S> = fearless_simd::mask32x16<S>;

/// 16 floats in memory, on one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(crate) struct Block(pub [f32; LANES]);

impl Block {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Floats<S>) {
        value.store_array(&mut self.0);
    }

    /// Stores the lanes of `mask`, and keeps the others.
    #[inline(always)]
    pub(crate) fn store_where<S: Simd>(&mut self, mask: Mask<S>, value: Floats<S>) {
        self.store(mask.select(value, self.load(value.simd)));
    }
}

/// Runs `$body` compiled for the chosen level, with `$simd` bound to its token.
macro_rules! vectorize {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}
pub(crate) use vectorize;

/// The smaller of each pair, or `b` if they are equal or unordered. The built-in `min` leaves those cases open.
#[inline(always)]
pub(crate) fn min<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    a.simd_lt(b).select(a, b)
}

/// The larger of each pair, or `b` if they are equal or unordered.
#[inline(always)]
pub(crate) fn max<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    b.simd_lt(a).select(a, b)
}

/// The indices of the set bits of a lane mask, lowest first.
#[inline(always)]
pub(crate) fn lanes_of(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// The levels that this processor has, by name, widest first.
pub(crate) fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let known = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("baseline", Some(Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let known = [("baseline", Some(best))];
    known.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// The level that `EVOCROWD_SIMD` names, or else the widest.
pub(crate) fn chosen() -> Result<(&'static str, Level)> {
    let levels = levels();
    match std::env::var("EVOCROWD_SIMD") {
        Ok(name) if !name.is_empty() => levels.iter().copied().find(|level| level.0 == name).ok_or_else(|| {
            unknown_name("vector level (EVOCROWD_SIMD) for this processor", &name, levels.iter().map(|level| level.0))
        }),
        _ => Ok(levels[0]),
    }
}

thread_local! {
    static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

/// The level for [`vectorize!`].
pub(crate) fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    FORCED.get().unwrap_or_else(|| *LEVEL.get_or_init(|| chosen().map_or_else(|_| Level::new(), |level| level.1)))
}

/// Runs `work` on this thread once on each level, and returns what it gives, which must be the same on all.
#[cfg(test)]
pub(crate) fn same_on_every_level<T: PartialEq + std::fmt::Debug>(mut work: impl FnMut() -> T) -> T {
    let widest = work();
    for (name, level) in levels() {
        FORCED.set(Some(level));
        let result = work();
        FORCED.set(None);
        assert_eq!(result, widest, "on {name}");
    }
    widest
}

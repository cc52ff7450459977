//! Scenarios, controllers and algorithms that stand on others through `base`.

use crate::error::{Error, Result};

/// How many may stand under one.
const MAX_BASES: usize = 16;

/// `top` with all that it stands on, lowest first.
///
/// `base_of` gives what one link stands on, and `place` puts an error about a link's keys where that link is written.
pub(crate) fn chain<T>(
    top: T,
    base_of: impl Fn(&T) -> Result<Option<T>>,
    place: impl Fn(&T, Error) -> Error,
) -> Result<Vec<T>> {
    let mut links = vec![top];
    loop {
        let blame = |error: Error| place(&links[0], error.under("base"));
        match base_of(&links[0]).map_err(blame)? {
            None => return Ok(links),
            Some(_) if links.len() > MAX_BASES => {
                let error = Error::input(format!("the chain of bases is past the limit of {MAX_BASES}"));
                return Err(blame(error.remedy("check that none of them is its own base")));
            }
            Some(base) => links.insert(0, base),
        }
    }
}

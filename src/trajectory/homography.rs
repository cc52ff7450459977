//! The projection from a camera's pixels to the ground.

use std::path::Path;

use crate::error::{Error, Result};
use crate::text;

pub(crate) struct Homography([[f64; 3]; 3]);

impl Homography {
    pub(super) fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::read(path)?).map_err(|error| error.in_file(path))
    }

    /// Nine numbers, row by row. Brackets, as NumPy and MATLAB print them, are ignored.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let numbers = |decimal_comma: bool| -> Option<[f64; 9]> {
            let between = |c: char| c.is_whitespace() || "[];".contains(c) || (c == ',' && !decimal_comma);
            let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            let words = lines.flat_map(|line| line.split(between)).filter(|word| !word.is_empty());
            let number = |word: &str| word.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite());
            words.take(10).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
        };
        let [a, b, c, d, e, f, g, h, i] = numbers(false).or_else(|| numbers(true)).ok_or_else(|| {
            Error::input("this is not a homography").remedy("write a 3 x 3 matrix as three lines of three numbers")
        })?;
        if a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) == 0.0 {
            return Err(Error::input("this homography is singular: it maps the image onto a line"));
        }
        Ok(Self([[a, b, c], [d, e, f], [g, h, i]]))
    }

    pub(super) fn apply(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let [u, v, w] = self.0.map(|row| row[0] * x + row[1] * y + row[2]);
        [u / w, v / w, z]
    }
}

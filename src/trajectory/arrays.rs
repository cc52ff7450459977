//! Tracks as an `ndarray` table with a row for each position.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2};

use super::frames::Frames;
use super::{Track, Tracks};
use crate::error::{Error, Result};

impl Tracks {
    /// Tracks from a table with the columns track, time, x, y and perhaps z, in seconds and metres.
    ///
    /// The rows may come in any order. Those with one whole number in the first column form a track, with that number
    /// as its id, and the tracks are sorted by it. As in [`Tracks::new`], none is split at a gap in its times.
    ///
    /// ```
    /// use evocrowd::{Tracks, ndarray::array};
    ///
    /// let tracks = Tracks::from_array(array![[7.0, 0.0, 1.0, 2.0], [7.0, 0.5, 1.6, 2.0]].view())?;
    /// assert_eq!(tracks.tracks[0].id, "7");
    /// assert_eq!(tracks.to_array(), array![[0.0, 0.0, 1.0, 2.0, 0.0], [0.0, 0.5, 1.6, 2.0, 0.0]]);
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the table has other columns, a track has a time twice, a number is not finite, or a limit is exceeded.
    pub fn from_array(table: ArrayView2<f64>) -> Result<Self> {
        if !matches!(table.ncols(), 4 | 5) {
            return Err(Error::input(format!("the array has {}", super::count(table.ncols(), "column")))
                .remedy("give a row for each position, with the columns track, time, x, y and perhaps z"));
        }
        let mut samples: BTreeMap<i64, Vec<(f64, [f64; 3])>> = BTreeMap::new();
        for (index, row) in table.rows().into_iter().enumerate() {
            let number = row[0] as i64;
            if number as f64 != row[0] {
                return Err(Error::input(format!("row {index} of the array has {} as its track", row[0]))
                    .remedy("put a whole number for the track first, and the time second"));
            }
            samples.entry(number).or_default().push((row[1], [row[2], row[3], row.get(4).copied().unwrap_or(0.0)]));
        }
        let track = |(number, mut samples): (i64, Vec<(f64, [f64; 3])>)| {
            samples.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (times, positions) = samples.into_iter().unzip();
            Track::new_3d(number.to_string(), times, positions)
        };
        Self::new(samples.into_iter().map(track).collect())
    }

    /// A table with a row for each position, and the columns track, time, x, y and z.
    ///
    /// The first column is an index into [`Tracks::tracks`], which has each track's id and group.
    pub fn to_array(&self) -> Array2<f64> {
        let rows = self.tracks.iter().enumerate().flat_map(|(index, track)| {
            track.times.iter().zip(&track.positions).map(move |(&time, &[x, y, z])| [index as f64, time, x, y, z])
        });
        Array2::from(rows.collect::<Vec<_>>())
    }

    /// A frame rate, and a table with the columns id, frame, x, y and z: the rows that a `.txt` file would get. The rate
    /// is `fps`, or else the tracks' own. If they have to be renumbered or resampled, that is logged through `tracing`.
    ///
    /// ```
    /// use evocrowd::{Tracks, ndarray::array};
    ///
    /// let tracks = Tracks::from_array(array![[7.0, 0.0, 1.0, 2.0], [7.0, 0.5, 1.6, 2.0]].view())?;
    /// assert_eq!(tracks.to_frames(None)?, (2.0, array![[7.0, 0.0, 1.0, 2.0, 0.0], [7.0, 1.0, 1.6, 2.0, 0.0]]));
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the tracks are empty or not valid, or the rate is out of range.
    pub fn to_frames(&self, fps: Option<f64>) -> Result<(f64, Array2<f64>)> {
        self.check()?;
        let mut notes = Vec::new();
        let Frames { fps, rows, .. } = Frames::new(self, fps, &mut notes)?;
        notes.iter().for_each(|note| tracing::info!("{note}"));
        let rows = rows.iter().map(|row| {
            let [x, y, z] = row.position;
            [row.id.into(), row.frame as f64, x, y, z]
        });
        Ok((fps, Array2::from(rows.collect::<Vec<_>>())))
    }
}

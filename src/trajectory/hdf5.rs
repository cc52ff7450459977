//! The Jülich archive's HDF5: a dataset `trajectory` of `id, frame, x, y` in metres with an attribute `fps`, and the
//! floor plan in the root's attribute `wkt_geometry`.

use hdf5_reader::datatype_api::CompoundField;
use hdf5_reader::{ByteOrder, Datatype, Hdf5File, OpenOptions};

use super::limits::{self, MAX_ROWS};
use super::samples::{Clock, Length, Samples};
use super::{Format, Unit};
use crate::error::{Error, Result};
use crate::text::MAX_FILE_BYTES;

/// Deflate packs no tighter than this, so a header that claims more data than that is wrong.
const MAX_PACKING: usize = 1032;

fn unreadable(cause: impl ToString) -> Error {
    Error::input(format!("cannot read it as the Jülich archive's HDF5: {}", cause.to_string().escape_debug()))
        .remedy("it needs a dataset `trajectory` with the fields id, frame, x and y")
}

pub(super) fn parse(bytes: Vec<u8>) -> Result<Samples> {
    let budget = bytes.len().saturating_mul(MAX_PACKING).min(MAX_FILE_BYTES);
    let options =
        OpenOptions::default().with_max_read_bytes(budget).with_max_chunk_bytes(budget).with_chunk_cache_bytes(0);
    let file = Hdf5File::from_vec_with_options(bytes, options).map_err(unreadable)?;
    let dataset = file.dataset("/trajectory").map_err(unreadable)?;
    let Datatype::Compound { size: size @ 1.., fields } = dataset.dtype() else {
        return Err(unreadable("`trajectory` has no named fields"));
    };
    let field = |name: &str| Field::find(fields, name, *size as usize);
    let (id, frame, x, y) = (field("id")?, field("frame")?, field("x")?, field("y")?);
    let z = field("z").ok();
    if dataset.num_elements().map_err(unreadable)? > MAX_ROWS as u64 {
        return Err(limits::too_many("rows", MAX_ROWS));
    }

    let mut samples = Samples::new(Format::JuelichHdf5, Clock::Frames);
    samples.length = Some(Length::Ground(Unit::M));
    samples.fps = dataset.attribute("fps").ok().map(|fps| fps.read_as_f64()).transpose().map_err(unreadable)?;
    if let Ok(wkt) = file.root_group().and_then(|root| root.attribute("wkt_geometry")) {
        samples.set_geometry(&wkt.read_string().map_err(unreadable)?);
    }
    for row in dataset.read_raw_bytes().map_err(unreadable)?.chunks_exact(*size as usize) {
        let agent = samples.agent(&id.text(row), None)?;
        samples.row(agent, frame.number(row), [x.number(row), y.number(row), 0.0], 0)?;
        samples.storeys.add_height(z.as_ref().map(|z| z.number(row)));
    }
    Ok(samples)
}

enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// A number within a row.
struct Field {
    offset: usize,
    size: usize,
    kind: Kind,
    big_endian: bool,
}

impl Field {
    fn find(fields: &[CompoundField], name: &str, row_size: usize) -> Result<Self> {
        let field = fields.iter().find(|field| field.name.eq_ignore_ascii_case(name));
        let field = field.ok_or_else(|| unreadable(format!("there is no field `{name}`")))?;
        let (size, kind, order) = match field.datatype {
            Datatype::FixedPoint { size: size @ 1..=8, signed: true, byte_order } => (size, Kind::Signed, byte_order),
            Datatype::FixedPoint { size: size @ 1..=8, byte_order, .. } => (size, Kind::Unsigned, byte_order),
            Datatype::FloatingPoint { size: size @ (4 | 8), byte_order } => (size, Kind::Float, byte_order),
            _ => return Err(unreadable(format!("the field `{name}` is not a number"))),
        };
        let (offset, size) = (field.byte_offset as usize, usize::from(size));
        if offset.saturating_add(size) > row_size {
            return Err(unreadable(format!("the field `{name}` lies outside its row")));
        }
        Ok(Self { offset, size, kind, big_endian: order == ByteOrder::BigEndian })
    }

    fn bits(&self, row: &[u8]) -> u64 {
        let bytes = row[self.offset..][..self.size].iter();
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) }
    }

    fn signed(&self, row: &[u8]) -> i64 {
        let unused = 64 - 8 * self.size;
        (self.bits(row) << unused) as i64 >> unused
    }

    fn number(&self, row: &[u8]) -> f64 {
        match self.kind {
            Kind::Signed => self.signed(row) as f64,
            Kind::Unsigned => self.bits(row) as f64,
            Kind::Float if self.size == 4 => f32::from_bits(self.bits(row) as u32).into(),
            Kind::Float => f64::from_bits(self.bits(row)),
        }
    }

    /// An id, which may have more digits than a float keeps.
    fn text(&self, row: &[u8]) -> String {
        match self.kind {
            Kind::Signed => self.signed(row).to_string(),
            Kind::Unsigned => self.bits(row).to_string(),
            Kind::Float => self.number(row).to_string(),
        }
    }
}

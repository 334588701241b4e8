//! Ray hits as a CSV table.

use crate::{Frame, Progress};
use ridgecast::{CrossingKind, Device, Geometry, Hit, QueryOptions, Ray};
use std::io::{self, Write};

/// Bounds the memory that answers take, however many rays there are.
const RAYS_PER_BATCH: usize = 1 << 17;

/// What a hit table has a row for. A ray that misses always gets one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitRows {
    /// Each ray's nearest hit.
    Nearest,
    /// Each place where a ray meets the surface, nearest first.
    All,
    /// The same, with a last column `crossing`: `entering`, `leaving` or `touching`.
    AllMarked,
}

/// Casts `rays` and writes CSV with the columns `ray,hit,distance,x,y,z,nx,ny,nz,instance,primitive`.
/// The geometry and the rays are in metres, and `frame` gives positions back in the input's own
/// coordinates. Numbers read back exactly.
///
/// # Errors
/// Those of `out`, or if the device fails. Only nearest hits use the device.
pub fn write_hit_table(
    out: &mut dyn Write,
    geometry: &dyn Geometry,
    rays: &[Ray],
    frame: &Frame,
    rows: HitRows,
    device: &Device,
    progress: Progress<'_>,
) -> io::Result<()> {
    let is_marked = rows == HitRows::AllMarked;
    let if_marked = |text: &'static str| if is_marked { text } else { "" };
    writeln!(out, "ray,hit,distance,x,y,z,nx,ny,nz,instance,primitive{}", if_marked(",crossing"))?;
    let (mut nearest, mut all) = (Vec::new(), Vec::new());
    for (batch, first) in rays.chunks(RAYS_PER_BATCH).zip((0..).step_by(RAYS_PER_BATCH)) {
        if rows == HitRows::Nearest {
            device
                .cast_rays(geometry, batch, &QueryOptions::default(), &mut nearest)
                .map_err(io::Error::other)?;
            for (ray, hit) in (first..).zip(&nearest) {
                write_row(out, frame, ray, hit.as_ref(), "")?;
            }
        } else {
            geometry.cast_rays_all(batch, &mut all);
            for (ray, crossings) in (first..).zip(&all) {
                if crossings.is_empty() {
                    write_row(out, frame, ray, None, if_marked(","))?;
                }
                for crossing in crossings {
                    let mark = match crossing.kind() {
                        CrossingKind::Entering => ",entering",
                        CrossingKind::Leaving => ",leaving",
                        CrossingKind::Touching => ",touching",
                    };
                    write_row(out, frame, ray, Some(&crossing.hit), if_marked(mark))?;
                }
            }
        }
        progress((first + batch.len()) as f64 / rays.len() as f64);
    }
    Ok(())
}

fn write_row(
    out: &mut dyn Write,
    frame: &Frame,
    ray: usize,
    hit: Option<&Hit>,
    ending: &str,
) -> io::Result<()> {
    let Some(Hit { distance, point, normal, part, .. }) = hit else {
        return writeln!(out, "{ray},0,,,,,,,,,{ending}");
    };
    let ([x, y, z], [nx, ny, nz]) = (frame.to_own(*point).to_array(), normal.to_array());
    write!(out, "{ray},1,{distance},{x},{y},{z},{nx},{ny},{nz},")?;
    if let Some(instance) = part.instance() {
        write!(out, "{}", instance.index())?;
    }
    writeln!(out, ",{part}{ending}")
}

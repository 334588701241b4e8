//! Quality layers: the rasters of masks, errors and scene counts that come with a download's heights,
//! on the same grid and in the same format.

use std::path::Path;

/// How the names of the heights end, before the extension.
const HEIGHTS: [&str; 2] = ["dem", "dsm"];

/// How the names of the other layers end: ASTER's, ALOS's, and then Copernicus's and TanDEM-X's.
const LAYERS: [&str; 13] =
    ["num", "msk", "stk", "edm", "flm", "hem", "wbm", "ql", "amp", "am2", "com", "cov", "lsm"];

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.rsplit_once('_').is_some_and(|(_, ending)| endings.contains(&ending))
}

/// Whether a file is named like a quality layer, as `ASTGTMV003_N35E138_num.tif` is.
pub(super) fn is_quality_layer(path: &Path) -> bool {
    ends_in(path, &LAYERS)
}

/// Whether a file is named like the heights that such layers belong to.
pub(super) fn is_height_layer(path: &Path) -> bool {
    ends_in(path, &HEIGHTS)
}

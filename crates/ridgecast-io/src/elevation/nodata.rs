//! Nodata: which stored values mark holes. The rules are those of GDAL's mask band.

/// No height is this large, and GDAL's comparison overflows for some values that are.
const HUGE: f64 = 1e30;

/// The least and the greatest value that match `nodata`.
///
/// Files declare that value as text, often with too few or too many digits. So among floats, all
/// within four steps of a 32-bit float match it, and a huge value matches all huge ones of its sign.
/// Among integers its fraction is cut off.
pub fn nodata_range(nodata: f64, is_float: bool) -> [f64; 2] {
    const TOLERANCE: f64 = 2.0 * f32::EPSILON as f64;
    match nodata {
        _ if !is_float => [nodata.trunc(); 2],
        _ if nodata <= -HUGE => [f64::NEG_INFINITY, -HUGE],
        _ if nodata >= HUGE => [HUGE, f64::INFINITY],
        _ => {
            let (single, ratio) = (f64::from(nodata as f32), (1.0 + TOLERANCE) / (1.0 - TOLERANCE));
            let ends = [single / ratio, single * ratio];
            [ends[0].min(ends[1]), ends[0].max(ends[1])]
        }
    }
}

/// Returns a test for whether a stored value is in the [`nodata_range`].
pub(super) fn nodata_test(nodata: Option<f64>, is_float: bool) -> impl Fn(f64) -> bool + Copy {
    let [least, most] = nodata_range(nodata.unwrap_or(f64::NAN), is_float);
    move |value| (least <= value) & (value <= most)
}

/// Warns if the lowest or the highest height is a value that surveys use for missing data, often
/// without saying so.
pub fn fill_value_warnings(range: [f32; 2]) -> Vec<String> {
    const COMMON: [f32; 6] = [-9999.0, -32767.0, -32768.0, -99999.0, -999_999.0, -9_999_999.0];
    /// netCDF and Surfer fill with values far above this, and climate models with 1e20.
    const ABSURD: f32 = 1e19;
    let ends = ["lowest", "highest"].into_iter().zip(range);
    ends.filter(|(_, value)| COMMON.contains(value) || value.abs() > ABSURD)
        .map(|(end, value)| format!("the {end} height, {value:?}, looks like a fill value; if it marks holes, pass --nodata {value:?}"))
        .collect()
}

//! GDAL, through the C interface of the library that its programs use.

use crate::Failure;
use crate::native_peers::Handle;
use libloading::Library;
use std::ffi::{CString, c_char, c_int};
use std::path::Path;
use std::process::Command;

type RasterIo = unsafe extern "C" fn(
    Handle,
    c_int,
    c_int,
    c_int,
    c_int,
    c_int,
    *mut f32,
    c_int,
    c_int,
    c_int,
    c_int,
    c_int,
) -> c_int;

pub struct Gdal {
    pub name: String,
    open: unsafe extern "C" fn(*const c_char, c_int) -> Handle,
    band: unsafe extern "C" fn(Handle, c_int) -> Handle,
    raster_io: RasterIo,
    close: unsafe extern "C" fn(Handle),
    _library: Library,
}

impl Gdal {
    pub fn load() -> Result<Self, Failure> {
        let version = Command::new("gdalinfo").arg("--version").output();
        let version =
            version.map_err(|_| "the files cases need GDAL; install Debian's gdal-bin")?.stdout;
        let name = String::from_utf8_lossy(&version).split(',').next().unwrap_or("GDAL").to_owned();
        // SAFETY: GDAL does nothing unsound as it loads, and has had these signatures in every version
        // 3. It stays loaded for as long as they can be called.
        unsafe {
            let mut versions =
                (26..60).rev().map(|version| Library::new(format!("libgdal.so.{version}")));
            let library =
                versions.find_map(Result::ok).ok_or("libgdal.so is not on the library path")?;
            library.get::<unsafe extern "C" fn()>(b"GDALAllRegister")?();
            Ok(Self {
                name,
                open: *library.get(b"GDALOpen")?,
                band: *library.get(b"GDALGetRasterBand")?,
                raster_io: *library.get(b"GDALRasterIO")?,
                close: *library.get(b"GDALClose")?,
                _library: library,
            })
        }
    }

    /// The whole first band of a square raster, in one call.
    pub fn read(&self, path: &Path, side: usize) -> Result<Vec<f32>, Failure> {
        const READ: c_int = 0;
        const FLOAT_32: c_int = 6;
        let (name, mut heights) =
            (CString::new(path.as_os_str().as_encoded_bytes())?, vec![0.0; side * side]);
        let side = c_int::try_from(side)?;
        // SAFETY: the buffer holds the window that is asked for. GDAL checks for null handles.
        let status = unsafe {
            let dataset = (self.open)(name.as_ptr(), READ);
            let band = (self.band)(dataset, 1);
            let status = (self.raster_io)(
                band,
                READ,
                0,
                0,
                side,
                side,
                heights.as_mut_ptr(),
                side,
                side,
                FLOAT_32,
                0,
                0,
            );
            (self.close)(dataset);
            status
        };
        if status == 0 {
            Ok(heights)
        } else {
            Err(format!("GDAL cannot read {}", path.display()).into())
        }
    }

    pub fn translate(&self, flags: &str, from: &Path, to: &Path) -> Result<(), Failure> {
        let status = Command::new("gdal_translate")
            .arg("-q")
            .args(flags.split(' '))
            .args([from, to])
            .status()?;
        if status.success() { Ok(()) } else { Err(format!("gdal_translate {flags} failed").into()) }
    }
}

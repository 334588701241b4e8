//! NVRTC, CUDA's compiler as a library. It needs no card.

use super::library::functions;
use crate::context::locked;
use libloading::Library;
use ridgecast::Error;
use ridgecast::internals::backend::device_error;
use std::ffi::{CStr, CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

const VARIABLE: &str = "RIDGECAST_NVRTC";

/// With the CUDA version of each, the newest first.
const FILES: [(c_int, &str); 3] = match cfg!(windows) {
    true => [(13, "nvrtc64_130_0.dll"), (12, "nvrtc64_120_0.dll"), (11, "nvrtc64_112_0.dll")],
    false => [(13, "libnvrtc.so.13"), (12, "libnvrtc.so.12"), (11, "libnvrtc.so.11.2")],
};

/// A pointer that only NVRTC follows.
type Program = usize;

functions!(Nvrtc {
    nvrtcGetNumSupportedArchs(*mut c_int);
    nvrtcGetSupportedArchs(*mut c_int);
    nvrtcCreateProgram(*mut Program, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char);
    nvrtcCompileProgram(Program, c_int, *const *const c_char);
    nvrtcGetProgramLogSize(Program, *mut usize);
    nvrtcGetProgramLog(Program, *mut c_char);
    nvrtcGetCUBINSize(Program, *mut usize);
    nvrtcGetCUBIN(Program, *mut c_char);
    nvrtcGetPTXSize(Program, *mut usize);
    nvrtcGetPTX(Program, *mut c_char);
    nvrtcDestroyProgram(*mut Program);
});

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Looks for NVRTC in these folders too, such as those of Python's packages.
pub fn find_nvrtc_in(folders: Vec<PathBuf>) {
    *locked(&FOLDERS) = folders;
}

/// Loads it for the life of the process. A driver cannot run what a later version of CUDA has compiled, so those
/// beyond `newest` are passed over.
pub(super) fn get(newest: c_int) -> Result<&'static Nvrtc, Error> {
    static NVRTC: OnceLock<Nvrtc> = OnceLock::new();
    if let Some(nvrtc) = NVRTC.get() {
        return Ok(nvrtc);
    }
    let nvrtc = match std::env::var_os(VARIABLE) {
        Some(file) => open(file.as_ref()).map_err(|error| {
            device_error(format!("{VARIABLE} is {file:?}, which is no NVRTC ({error}); name the library's file, or unset it"))
        })?,
        None => {
            let toolkit = std::env::var_os("CUDA_PATH").map_or("/usr/local/cuda".into(), PathBuf::from);
            // The empty folder stands for the system's own search.
            let last = [PathBuf::new(), toolkit.join("lib64"), toolkit.join("bin")];
            let folders = [&locked(&FOLDERS)[..], &last].concat();
            let names = FILES.iter().filter(|&&(version, _)| version <= newest);
            let mut files = names.flat_map(|(_, name)| folders.iter().map(move |folder| folder.join(name)));
            let package = if newest >= 13 { String::new() } else { format!("-cu{newest}") };
            files.find_map(|file| open(&file).ok()).ok_or_else(|| {
                device_error(format!(
                    "NVRTC, CUDA's compiler, was not found; run `pip install nvidia-cuda-nvrtc{package}`, install the CUDA toolkit, or set {VARIABLE} to the library's file"
                ))
            })?
        }
    };
    Ok(NVRTC.get_or_init(|| nvrtc))
}

fn open(file: &Path) -> Result<Nvrtc, libloading::Error> {
    // SAFETY: these are the names of NVIDIA's libraries, or the user has named the file as one.
    unsafe {
        let nvrtc = Nvrtc::load(Library::new(file)?)?;
        // NVRTC opens a second library by its name alone, which the system does not find in a package's folder.
        for entry in
            file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.contains("nvrtc-builtins") && !name.contains(".alt.") {
                std::mem::forget(Library::new(entry.path()));
            }
        }
        Ok(nvrtc)
    }
}

impl Nvrtc {
    /// Machine code for a card of this compute capability. For a card newer than this NVRTC, it is PTX.
    pub fn compile(&self, source: &str, capability: c_int) -> Result<Vec<u8>, Error> {
        let (mut count, mut program) = (0, 0);
        let source = CString::new(source).unwrap_or_default();
        // SAFETY: strings end in a zero, each buffer has the size that NVRTC has just stated, and the program is used
        // only between its creation and its end.
        unsafe {
            (self.nvrtcGetNumSupportedArchs)(&mut count);
            let mut known = vec![0; count as usize];
            (self.nvrtcGetSupportedArchs)(known.as_mut_ptr());
            let nearest = known.into_iter().filter(|&own| own <= capability).max().ok_or_else(|| {
                device_error(format!(
                    "this NVRTC cannot compile for a card of compute capability {}.{}; use an older one, such as nvidia-cuda-nvrtc-cu12",
                    capability / 10,
                    capability % 10
                ))
            })?;
            let (kind, output) = match nearest == capability {
                true => ("sm", (self.nvrtcGetCUBINSize, self.nvrtcGetCUBIN)),
                false => ("compute", (self.nvrtcGetPTXSize, self.nvrtcGetPTX)),
            };
            let target =
                CString::new(format!("--gpu-architecture={kind}_{nearest}")).unwrap_or_default();
            // The kernels' error bounds are WGSL's, which allow for these quicker quotients and roots.
            let options = [&*target, c"--std=c++17", c"--prec-div=false", c"--prec-sqrt=false"]
                .map(CStr::as_ptr);

            let (name, none) = (c"ridgecast.cu".as_ptr(), std::ptr::null());
            if (self.nvrtcCreateProgram)(&mut program, source.as_ptr(), name, 0, none, none) != 0 {
                return Err(device_error("NVRTC has too little memory to start"));
            }
            let status =
                (self.nvrtcCompileProgram)(program, options.len() as c_int, options.as_ptr());
            let (measure, fetch) = if status == 0 {
                output
            } else {
                (self.nvrtcGetProgramLogSize, self.nvrtcGetProgramLog)
            };
            let mut size = 0;
            measure(program, &mut size);
            let mut bytes = vec![0u8; size];
            fetch(program, bytes.as_mut_ptr().cast());
            (self.nvrtcDestroyProgram)(&mut program);
            match status {
                0 => Ok(bytes),
                _ => Err(device_error(format!(
                    "NVRTC failed to compile the kernels (error {status}): {}",
                    String::from_utf8_lossy(&bytes).trim_end_matches(['\0', '\n'])
                ))),
            }
        }
    }
}

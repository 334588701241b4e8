//! The part of Embree 4's C interface that the benchmark calls, loaded at run time.

use libloading::Library;
use std::ffi::{c_char, c_void};
use std::path::Path;

pub type Handle = *mut c_void;

pub const INDEX_BUFFER: u32 = 0;
pub const VERTEX_BUFFER: u32 = 1;
pub const GRID_BUFFER: u32 = 8;
pub const UINT3: u32 = 0x5003;
pub const UINT4: u32 = 0x5004;
pub const FLOAT3: u32 = 0x9003;
pub const GRID: u32 = 0xa001;
pub const INSTANCE: u32 = 121;
pub const COLUMNS_3X4: u32 = 0x9234;
pub const COHERENT: u32 = 1 << 16;
pub const VERSION_PROPERTY: u32 = 0;

/// `RTCRayHit` for one lane, and `RTCRayHit8` or `RTCRayHit16` for more.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct RayHit<const LANES: usize> {
    pub ray: Rays<LANES>,
    normal_uv_and_primitive: [[u32; LANES]; 6],
    /// The geometry, the instance, and its primitive where instance arrays are compiled in.
    ids: [[u32; LANES]; 3],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rays<const LANES: usize> {
    pub origin: [[f32; LANES]; 3],
    pub near: [f32; LANES],
    pub direction: [[f32; LANES]; 3],
    pub time: [f32; LANES],
    pub far: [f32; LANES],
    pub mask_id_and_flags: [[u32; LANES]; 3],
}

impl<const LANES: usize> RayHit<LANES> {
    #[inline(always)]
    pub fn new(ray: Rays<LANES>) -> Self {
        Self { ray, normal_uv_and_primitive: [[0; LANES]; 6], ids: [[u32::MAX; LANES]; 3] }
    }
}

#[repr(C, align(64))]
pub struct Valid(pub [i32; 16]);

/// `RTCIntersectArguments`.
#[repr(C)]
pub struct Arguments {
    pub flags: u32,
    pub feature_mask: u32,
    pub context_and_callbacks: [usize; 3],
}

type MemoryMonitor = extern "C" fn(*mut c_void, isize, bool) -> bool;

macro_rules! functions {
    ($($field:ident = $symbol:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Functions {
            $(pub $field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            /// The library is never unloaded.
            pub fn load(path: &Path) -> Result<Self, libloading::Error> {
                // SAFETY: these are the signatures in Embree 4's headers, and its file name
                // carries that major version.
                unsafe {
                    let library = Box::leak(Box::new(Library::new(path)?));
                    Ok(Self { $($field: *library.get($symbol.as_bytes())?,)* })
                }
            }
        }
    };
}

functions! {
    new_device = "rtcNewDevice"(*const c_char) -> Handle;
    device_error = "rtcGetDeviceError"(Handle) -> u32;
    device_property = "rtcGetDeviceProperty"(Handle, u32) -> isize;
    monitor_memory = "rtcSetDeviceMemoryMonitorFunction"(Handle, MemoryMonitor, *mut c_void);
    new_scene = "rtcNewScene"(Handle) -> Handle;
    set_scene_quality = "rtcSetSceneBuildQuality"(Handle, u32);
    set_scene_flags = "rtcSetSceneFlags"(Handle, u32);
    commit_scene = "rtcCommitScene"(Handle);
    release_scene = "rtcReleaseScene"(Handle);
    new_geometry = "rtcNewGeometry"(Handle, u32) -> Handle;
    new_buffer = "rtcSetNewGeometryBuffer"(Handle, u32, u32, u32, usize, usize) -> *mut c_void;
    set_geometry_quality = "rtcSetGeometryBuildQuality"(Handle, u32);
    update_buffer = "rtcUpdateGeometryBuffer"(Handle, u32, u32);
    commit_geometry =  "rtcCommitGeometry"(Handle);
    attach_geometry = "rtcAttachGeometry"(Handle, Handle) -> u32;
    release_geometry = "rtcReleaseGeometry"(Handle);
    set_instanced_scene = "rtcSetGeometryInstancedScene"(Handle, Handle);
    set_transform = "rtcSetGeometryTransform"(Handle, u32, u32, *const c_void);
    intersect = "rtcIntersect1"(Handle, *mut c_void, *const Arguments);
    occluded = "rtcOccluded1"(Handle, *mut c_void, *const Arguments);
    intersect8 = "rtcIntersect8"(*const Valid, Handle, *mut c_void, *const Arguments);
    intersect16 = "rtcIntersect16"(*const Valid, Handle, *mut c_void, *const Arguments);
}

//! Embree as a peer.

mod ffi;

pub use ffi::Rays;

use crate::Failure;
use ffi::{Arguments, Functions, Handle, RayHit, Valid};
use ridgecast::{HeightField, Ray};
use std::ffi::c_void;
use std::path::PathBuf;
use std::ptr::{null, null_mut, slice_from_raw_parts_mut};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

static BYTES_IN_USE: AtomicIsize = AtomicIsize::new(0);

extern "C" fn count_bytes(_: *mut c_void, bytes: isize, _: bool) -> bool {
    BYTES_IN_USE.fetch_add(bytes, Relaxed);
    true
}

/// The values are Embree's geometry types.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Triangles = 0,
    Quads = 1,
    Grid = 2,
}

/// The values are Embree's build qualities.
#[derive(Clone, Copy, Debug)]
pub enum Quality {
    Low = 0,
    Medium = 1,
    High = 2,
    /// Keeps the tree when vertices move.
    Refit = 3,
}

pub struct Embree {
    functions: Functions,
    device: Handle,
    pub name: String,
}

impl Embree {
    pub fn load() -> Result<Self, Failure> {
        let file =
            if cfg!(target_os = "macos") { "lib/libembree4.dylib" } else { "lib/libembree4.so.4" };
        let path = PathBuf::from(std::env::var_os("EMBREE_DIR").unwrap_or_default()).join(file);
        let functions = Functions::load(&path).map_err(|error| {
            format!(
                "Embree 4 is not available ({error}), so the cases that need it were left out. Install micromamba, \
                 mamba or conda and run again, or set EMBREE_DIR to a folder that holds {file}"
            )
        })?;
        // SAFETY: the configuration is a C string, and the device is checked before it is used.
        unsafe {
            let device =
                (functions.new_device)(c"threads=1,hugepages=1,frequency_level=simd512".as_ptr());
            if device.is_null() {
                return Err("Embree could not create a device on this processor".into());
            }
            (functions.monitor_memory)(device, count_bytes, null_mut());
            let version = (functions.device_property)(device, ffi::VERSION_PROPERTY);
            Ok(Self {
                functions,
                device,
                name: format!("Embree {}.{}", version / 10_000, version / 100 % 100),
            })
        }
    }

    /// The buffers and trees of all living scenes.
    pub fn bytes_in_use(&self) -> f64 {
        BYTES_IN_USE.load(Relaxed) as f64
    }

    /// The same triangles as `field`, which must have no holes. The scene is not built yet.
    pub fn field(&self, field: &HeightField, form: Form, quality: Quality) -> Scene<'_> {
        let [width, height] = field.region().size().map(|side| side as u32);
        let vertices: Vec<[f32; 3]> = (0..)
            .zip(field.heights())
            .map(|(index, &z)| {
                let [x, y] = field
                    .lattice()
                    .position([index % width, height - 1 - index / width].map(i64::from));
                [x as f32, y as f32, z]
            })
            .collect();
        // South-east, north-east, north-west, south-west: Embree splits from the second to the last.
        let quads = (0..height - 1)
            .flat_map(|row| (0..width - 1).map(move |column| row * width + column))
            .map(|north_west| {
                [north_west + width + 1, north_west + 1, north_west, north_west + width]
            });
        // SAFETY: each format matches its element type, and every index is that of a vertex.
        unsafe {
            match form {
                Form::Triangles => {
                    let triangles: Vec<_> =
                        quads.flat_map(|[a, b, c, d]| [[a, b, d], [c, d, b]]).collect();
                    self.triangles(&vertices, &triangles, quality)
                }
                Form::Quads => self.scene(
                    &vertices,
                    (form, ffi::INDEX_BUFFER, ffi::UINT4),
                    &quads.collect::<Vec<_>>(),
                    quality,
                ),
                Form::Grid => self.scene(
                    &vertices,
                    (form, ffi::GRID_BUFFER, ffi::GRID),
                    &[[0, width, width | height << 16]],
                    quality,
                ),
            }
        }
    }

    /// The scene is not built yet.
    pub fn triangles(
        &self,
        vertices: &[[f32; 3]],
        triangles: &[[u32; 3]],
        quality: Quality,
    ) -> Scene<'_> {
        assert!(triangles.as_flattened().iter().all(|&index| (index as usize) < vertices.len()));
        // SAFETY: the format matches the element type, and the indices were just checked.
        unsafe {
            self.scene(
                vertices,
                (Form::Triangles, ffi::INDEX_BUFFER, ffi::UINT3),
                triangles,
                quality,
            )
        }
    }

    /// # Safety
    /// `buffer` and `format` describe `T` as `form` wants it, and `faces` name only these vertices.
    unsafe fn scene<T: Copy>(
        &self,
        vertices: &[[f32; 3]],
        (form, buffer, format): (Form, u32, u32),
        faces: &[T],
        quality: Quality,
    ) -> Scene<'_> {
        let functions = &self.functions;
        // Embree refits only within a scene of low quality.
        let scene_quality = if let Quality::Refit = quality { Quality::Low } else { quality };
        // SAFETY: the handles are fresh, and the rest is the caller's contract. The scene keeps the
        // geometry alive.
        unsafe {
            let geometry = (functions.new_geometry)(self.device, form as u32);
            let room = self.upload(geometry, ffi::VERTEX_BUFFER, ffi::FLOAT3, vertices);
            self.upload(geometry, buffer, format, faces);
            (functions.set_geometry_quality)(geometry, quality as u32);
            (functions.commit_geometry)(geometry);
            let handle = (functions.new_scene)(self.device);
            (functions.set_scene_quality)(handle, scene_quality as u32);
            (functions.attach_geometry)(handle, geometry);
            (functions.release_geometry)(geometry);
            let (vertices, name) = (
                slice_from_raw_parts_mut(room, vertices.len()),
                format!("{} {form:?} {quality:?}", self.name),
            );
            Scene { embree: self, handle, geometry, vertices, name }
        }
    }

    /// # Safety
    /// `geometry` is alive, and `format` describes `T`.
    unsafe fn upload<T: Copy>(
        &self,
        geometry: Handle,
        buffer: u32,
        format: u32,
        items: &[T],
    ) -> *mut T {
        // SAFETY: Embree returns room for exactly these items, or null.
        unsafe {
            let room = (self.functions.new_buffer)(
                geometry,
                buffer,
                0,
                format,
                size_of::<T>(),
                items.len(),
            );
            assert!(!room.is_null(), "Embree refused a buffer");
            room.cast::<T>().copy_from_nonoverlapping(items.as_ptr(), items.len());
            room.cast()
        }
    }
}

pub struct Scene<'a> {
    embree: &'a Embree,
    handle: Handle,
    geometry: Handle,
    vertices: *mut [[f32; 3]],
    pub name: String,
}

/// A scene that can be traced.
pub struct Built<'a>(pub Scene<'a>);

impl<'a> Scene<'a> {
    pub fn robust(mut self) -> Self {
        self.name += ", robust";
        self.with_flags(1 << 2)
    }

    pub fn dynamic(self) -> Self {
        self.with_flags(1)
    }

    /// Adds instances of another scene. Each transform is three axes and a translation.
    pub fn with_instances(
        mut self,
        Built(model): &Built<'a>,
        transforms: &[[[f32; 3]; 4]],
    ) -> Self {
        let Embree { functions, device, .. } = self.embree;
        for transform in transforms {
            // SAFETY: both scenes are alive, and the format matches the array. This scene keeps the instance
            // alive, and the instance its model.
            unsafe {
                let instance = (functions.new_geometry)(*device, ffi::INSTANCE);
                (functions.set_instanced_scene)(instance, model.handle);
                (functions.set_transform)(instance, 0, ffi::COLUMNS_3X4, transform.as_ptr().cast());
                (functions.commit_geometry)(instance);
                (functions.attach_geometry)(self.handle, instance);
                (functions.release_geometry)(instance);
            }
        }
        self.name += &format!(", {} instances", transforms.len());
        self
    }

    /// The scene has to be built again.
    pub fn move_vertices(self, vertices: &[[f32; 3]]) -> Self {
        // SAFETY: the scene keeps the geometry and its buffer alive, and nothing else uses them.
        unsafe {
            (*self.vertices).copy_from_slice(vertices);
            (self.embree.functions.update_buffer)(self.geometry, ffi::VERTEX_BUFFER, 0);
            (self.embree.functions.commit_geometry)(self.geometry);
        }
        self
    }

    fn with_flags(self, flags: u32) -> Self {
        // SAFETY: the scene is alive.
        unsafe { (self.embree.functions.set_scene_flags)(self.handle, flags) };
        self
    }

    pub fn build(self) -> Built<'a> {
        // SAFETY: the scene and its device are alive.
        let error = unsafe {
            (self.embree.functions.commit_scene)(self.handle);
            (self.embree.functions.device_error)(self.embree.device)
        };
        assert_eq!(error, 0, "Embree could not build {}", self.name);
        Built(self)
    }
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { (self.embree.functions.release_scene)(self.handle) };
    }
}

impl Built<'_> {
    /// Each lane's distance; its limit if it misses.
    #[inline(always)]
    pub fn intersect<const LANES: usize>(
        &self,
        rays: &Rays<LANES>,
        coherent: bool,
    ) -> [f32; LANES] {
        let Scene { embree: Embree { functions, .. }, handle, .. } = self.0;
        let arguments = Arguments {
            flags: if coherent { ffi::COHERENT } else { 0 },
            feature_mask: u32::MAX,
            context_and_callbacks: [0; 3],
        };
        let mut query = RayHit::new(*rays);
        let pointer = (&raw mut query).cast();
        // SAFETY: the scene is built, and the query has the layout and alignment of that width.
        unsafe {
            match LANES {
                1 => (functions.intersect)(handle, pointer, null()),
                8 => (functions.intersect8)(&Valid([-1; 16]), handle, pointer, &arguments),
                16 => (functions.intersect16)(&Valid([-1; 16]), handle, pointer, &arguments),
                _ => unreachable!("no packets of {LANES}"),
            }
        }
        query.ray.far
    }

    #[inline(always)]
    pub fn is_occluded(&self, ray: &Rays<1>) -> bool {
        #[repr(align(16))]
        struct Aligned(Rays<1>);
        let mut query = Aligned(*ray);
        // SAFETY: the scene is built, and the query has the layout and alignment of `RTCRay`.
        unsafe {
            (self.0.embree.functions.occluded)(self.0.handle, (&raw mut query.0).cast(), null())
        };
        query.0.far[0] < 0.0
    }
}

/// Rays in Embree's layout. Those that do not fill a last packet are left out.
pub fn pack<const LANES: usize>(rays: &[Ray]) -> Vec<Rays<LANES>> {
    let packet = |rays: &[Ray; LANES]| Rays {
        origin: [0, 1, 2].map(|axis| rays.map(|ray| ray.origin().to_array()[axis] as f32)),
        near: [0.0; LANES],
        direction: [0, 1, 2].map(|axis| rays.map(|ray| ray.direction().to_array()[axis] as f32)),
        time: [0.0; LANES],
        far: rays.map(|ray| ray.max_distance() as f32),
        mask_id_and_flags: [[u32::MAX; LANES], [0; LANES], [0; LANES]],
    };
    rays.as_chunks().0.iter().map(packet).collect()
}

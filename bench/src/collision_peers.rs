//! Loads the collision peers that `bench/run` compiled for this processor: parry and a grid in Rust,
//! and FCL and Bullet in C++.

use crate::Failure;
use crate::native_peers::{Handle, load_library};
use libloading::Library;
use ridgecast::{HeightField, Pose, Vec3};

pub type Bounds = [[f32; 3]; 2];

/// The second shape's pose and motion. Every contestant gets the same f32 numbers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Trial {
    pub rotation: [f32; 4],
    pub translation: [f32; 3],
    pub motion: [f32; 3],
}

impl Trial {
    pub fn new(rotation: [f32; 4], translation: Vec3, motion: Vec3) -> Self {
        let [translation, motion] =
            [translation, motion].map(|vector| vector.to_array().map(|at| at as f32));
        Self { rotation, translation, motion }
    }

    pub fn pose(&self) -> Pose {
        Pose::from_quaternion(self.rotation, self.translation).expect("trials are finite")
    }
}

/// The values are those that `shape_ask` takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Distance = 0,
    Contact = 1,
    Manifolds = 2,
    Sweep = 3,
    Intersection = 4,
}

/// The values are those that `broad_new` takes.
#[derive(Clone, Copy, PartialEq)]
pub enum BroadKind {
    Parry = 0,
    Grid = 1,
    Bullet = 2,
}

/// How far a tree's fat boxes reach beyond the boxes. Without a margin, it holds the boxes themselves.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Fattening {
    pub margin: f32,
    /// The frames of a box's present motion that are added.
    pub frames_ahead: f32,
}

pub struct CollisionPeers {
    rust: Library,
    cpp: Result<Library, String>,
}

/// Something that a peer has built.
pub struct Owned<'a> {
    library: &'a Library,
    /// What its functions' names start with.
    family: &'static str,
    handle: Handle,
}

/// Calls the function `$name` of a library.
macro_rules! call {
    ($library:expr, $name:expr, $($argument:expr => $kind:ty),* $(; $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($kind),*) $(-> $result)?>($name.as_bytes()).expect("the peer has it")($($argument),*)
    };
}

impl CollisionPeers {
    pub fn load() -> Result<Self, Failure> {
        let missing = |_| {
            "FCL and Bullet need g++, libfcl-dev and libbullet-dev; install them and run again"
                .to_owned()
        };
        Ok(Self {
            rust: load_library("native_peers")?,
            cpp: load_library("cpp_peers").map_err(missing),
        })
    }

    fn of_vertices<'a>(
        library: &'a Library,
        [family, name]: [&'static str; 2],
        vertices: &[[f32; 3]],
        triangles: &[[u32; 3]],
    ) -> Owned<'a> {
        // SAFETY: both constructors have this signature, and each pointer and length are of one slice.
        let handle = unsafe {
            call!(library, name, vertices.as_ptr() => *const [f32; 3], vertices.len() => usize,
                triangles.as_ptr() => *const [u32; 3], triangles.len() => usize; Handle)
        };
        Owned { library, family, handle }
    }

    /// With no triangles, the hull of the vertices.
    pub fn parry_shape(&self, vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Owned<'_> {
        Self::of_vertices(&self.rust, ["shape", "shape_of_vertices"], vertices, triangles)
    }

    pub fn fcl_mesh(
        &self,
        vertices: &[[f32; 3]],
        triangles: &[[u32; 3]],
    ) -> Result<Owned<'_>, Failure> {
        Ok(Self::of_vertices(
            self.cpp.as_ref().map_err(String::as_str)?,
            ["fcl", "fcl_new"],
            vertices,
            triangles,
        ))
    }

    pub fn parry_capsule(&self, radius: f32, half_height: f32) -> Owned<'_> {
        // SAFETY: that is its signature.
        let handle = unsafe {
            call!(self.rust, "shape_of_capsule", radius => f32, half_height => f32; Handle)
        };
        Owned { library: &self.rust, family: "shape", handle }
    }

    pub fn parry_field(&self, field: &HeightField) -> Owned<'_> {
        let ([width, height], cell) =
            (field.region().size(), field.lattice().cell_size()[0] as f32);
        // SAFETY: that is its signature, and the field has so many heights.
        let handle = unsafe {
            call!(self.rust, "shape_of_field", field.heights().as_ptr() => *const f32, width => usize,
                height => usize, cell => f32; Handle)
        };
        Owned { library: &self.rust, family: "shape", handle }
    }

    pub fn broad_phase(
        &self,
        kind: BroadKind,
        fattening: Fattening,
        boxes: &[Bounds],
    ) -> Result<Owned<'_>, Failure> {
        let (library, family) = match kind {
            BroadKind::Bullet => (self.cpp.as_ref().map_err(String::as_str)?, "bullet"),
            _ => (&self.rust, "broad"),
        };
        // SAFETY: both constructors have this signature, and the pointer and length are of one slice.
        let handle = unsafe {
            call!(library, format!("{family}_new"), kind as u32 => u32, fattening => Fattening,
                boxes.as_ptr() => *const Bounds, boxes.len() => usize; Handle)
        };
        Ok(Owned { library, family, handle })
    }
}

impl Owned<'_> {
    /// Of a broad phase: the number of pairs, once the first `moved` boxes have moved.
    pub fn frame(&mut self, boxes: &[Bounds], moved: usize) -> usize {
        assert!(moved <= boxes.len());
        // SAFETY: only broad phases have this function. It reads the slice, which is as long as the one
        // that it was built with.
        unsafe {
            call!(self.library, format!("{}_frame", self.family), self.handle => Handle,
                boxes.as_ptr() => *const Bounds, boxes.len() => usize, moved => usize; usize)
        }
    }

    /// The trials in this shape's own frame.
    pub fn adopt(&self, trials: &[Trial]) -> Vec<Trial> {
        let mut trials = trials.to_vec();
        if self.family == "shape" {
            // SAFETY: the shape is alive, and the pointer and length are of one slice.
            unsafe {
                call!(self.library, "shape_adopt", self.handle => Handle, trials.as_mut_ptr() => *mut Trial,
                    trials.len() => usize);
            }
        }
        trials
    }

    /// Of a shape: a number for each trial, or NaN for none. An FCL mesh is asked about itself.
    pub fn ask(&self, question: Question, other: &Self, trials: &[Trial], answers: &mut [f32]) {
        assert!(trials.len() == answers.len() && self.family == other.family);
        let (from, into, count) = (trials.as_ptr(), answers.as_mut_ptr(), trials.len());
        // SAFETY: both are alive and of the family that the function takes, and both slices have this length.
        unsafe {
            match self.family {
                "fcl" => call!(self.library, "fcl_ask", question == Question::Distance => bool,
                    self.handle => Handle, from => *const Trial, into => *mut f32, count => usize),
                "shape" => {
                    call!(self.library, "shape_ask", question as u32 => u32, self.handle => Handle,
                    other.handle => Handle, from => *const Trial, into => *mut f32, count => usize)
                }
                _ => unreachable!("a broad phase answers no questions"),
            }
        }
    }
}

impl Drop for Owned<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the handle.
        unsafe { call!(self.library, format!("{}_drop", self.family), self.handle => Handle) }
    }
}

//! Rigs and ray casters that run wholly on a GPU. Python has checked the arrays' types, shapes and strides.

use crate::devices::{Unforked, check_gpu_support};
use crate::failure::{Failure, Outcome};
use crate::handle::Handle;
use crate::rigs::{Flat, Rigging, borrowed, slice_of};
use crate::sensors::SensorParts;
use crate::threads::{run, run_here};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use ridgecast::{Error, Geometry, Region};
use ridgecast_gpu::internals::{
    Caster, DeviceAddress, Element, Input, Launch, Output, Outputs, PoseForm, Poses, RayArrays,
    Sight, StepArrays,
};
use ridgecast_gpu::{Accelerator, Rig};
use std::path::PathBuf;

#[pyfunction]
pub fn find_nvrtc_in(folders: Vec<PathBuf>) {
    ridgecast_gpu::internals::find_nvrtc_in(folders);
}

/// An address in CUDA memory, and the strides of its rows and items.
#[derive(FromPyObject)]
struct Address(u64, [u32; 2]);

impl Address {
    #[allow(unsafe_code)]
    fn promised(&self) -> DeviceAddress {
        // SAFETY: these come from an array's `__cuda_array_interface__`, whose shape Python has matched to the
        // batch. That protocol leaves it to the caller to keep the array alive while the stream uses it.
        unsafe { DeviceAddress::new(self.0, self.1) }
    }
}

#[derive(FromPyObject)]
enum Place<Host> {
    Device(Address),
    Host(Host),
}

/// An input's bytes, and NumPy's code for its elements.
#[derive(FromPyObject)]
pub struct Source<'py>(Place<PyReadonlyArray1<'py, u8>>, String);

impl Source<'_> {
    fn input(&self) -> Outcome<Input<'_>> {
        let element = match &*self.1 {
            "f4" => Element::F32,
            "f8" => Element::F64,
            "i4" => Element::I32,
            "i8" => Element::I64,
            "b1" => Element::Bool,
            _ => return Err(Failure::wrong_type("another type of element")),
        };
        Ok(match &self.0 {
            Place::Device(address) => Input::Device(address.promised(), element),
            Place::Host(bytes) => Input::Host(bytes.as_slice().map_err(Failure::value)?, element),
        })
    }
}

/// With the name of their form.
#[derive(FromPyObject)]
pub struct PoseSource<'py>(Source<'py>, String);

impl PoseSource<'_> {
    fn poses(&self) -> Outcome<Poses<'_>> {
        let form = match &*self.1 {
            "position" => PoseForm::Position,
            "xyzw" => PoseForm::ScalarLast,
            "wxyz" => PoseForm::ScalarFirst,
            "matrix" => PoseForm::Matrix,
            _ => PoseForm::Axes,
        };
        Ok(Poses(self.0.input()?, form))
    }
}

/// The poses of the moving instances with their batch, the six outputs, and the stream.
#[derive(FromPyObject)]
pub struct Common<'py>(
    Option<(PoseSource<'py>, [usize; 2])>,
    [Option<Place<Flat<'py, u8>>>; 6],
    usize,
);

enum Engine {
    Rig(Rig),
    Caster(Caster),
}

impl Engine {
    fn is_current(&self, geometry: &dyn Geometry) -> bool {
        match self {
            Self::Rig(rig) => rig.is_current(geometry),
            Self::Caster(caster) => caster.is_current(geometry),
        }
    }

    fn update(&mut self, geometry: &dyn Geometry) -> Result<bool, Error> {
        match self {
            Self::Rig(rig) => rig.update(geometry),
            Self::Caster(caster) => caster.update(geometry),
        }
    }

    fn rig(&mut self) -> Outcome<&mut Rig> {
        check_gpu_support()?;
        match self {
            Self::Rig(rig) => Ok(rig),
            Self::Caster(_) => Err(Failure::wrong_type("a Rig")),
        }
    }
}

/// A rig, or without a sensor a ray caster.
#[pyclass(module = "ridgecast._native")]
pub struct DeviceRig {
    engine: Unforked<Engine>,
    accelerator: Unforked<Accelerator>,
    geometry: Py<Handle>,
    is_on_cuda: bool,
}

/// CUDA memory, which is freed with this.
#[pyclass(frozen, module = "ridgecast._native")]
pub struct DeviceMemory {
    #[pyo3(get)]
    address: u64,
    _owner: Unforked<Box<dyn Send + Sync>>,
}

/// A CUDA card's number or none for wgpu, the moving instances, and the region of endless terrain.
#[derive(FromPyObject)]
pub struct Setting(Option<u32>, Vec<usize>, Option<([i64; 2], [usize; 2])>);

impl DeviceRig {
    /// On CUDA this stays on the calling thread, unless the geometry has to be uploaded.
    fn launch(
        &mut self,
        py: Python<'_>,
        Common(instance_poses, outputs, stream): &Common<'_>,
        work: impl for<'a> FnOnce(&mut Engine, &dyn Geometry, Launch<'a>) -> Outcome<()> + Send,
    ) -> Outcome<()> {
        check_gpu_support()?;
        let host = |place: &Option<_>| match place {
            Some(Place::Host(array)) => borrowed(array),
            _ => Ok(None),
        };
        let mut arrays = outputs.iter().map(host).collect::<Outcome<Vec<_>>>()?;
        let instance_poses =
            instance_poses.as_ref().map(|(own, shape)| own.poses().map(|own| (own, *shape)));
        let mut launch = Launch {
            instance_poses: instance_poses.transpose()?,
            outputs: Outputs::default(),
            stream: *stream,
        };
        for ((output, place), array) in launch.outputs.iter_mut().zip(outputs).zip(&mut arrays) {
            *output = match place {
                Some(Place::Device(address)) => Some(Output::Device(address.promised())),
                Some(Place::Host(_)) => Some(Output::Host(slice_of(array)?)),
                None => None,
            };
        }
        let (body, engine) = (self.geometry.get().body.snapshot(py), &mut *self.engine);
        if !self.is_on_cuda {
            return run(py, |_| work(engine, body.geometry(), launch));
        }
        if !engine.is_current(body.geometry()) && !self.accelerator.is_capturing(*stream)? {
            run(py, |_| Ok(engine.update(body.geometry())?))?;
        }
        run_here(py, |_| work(engine, body.geometry(), launch))
    }
}

#[pymethods]
impl DeviceRig {
    #[new]
    fn new(
        py: Python<'_>,
        geometry: Py<Handle>,
        sensors: Option<(SensorParts, usize)>,
        rigging: Rigging<'_>,
        setting: Setting,
    ) -> Outcome<Self> {
        let (Setting(card, moving_instances, region), options) = (setting, rigging.options()?);
        let region = region.map(|(origin, size)| Region::new(origin, size));
        let accelerator = geometry.get().device_cache.accelerator(py, card, region)?;
        let sensors =
            sensors.map(|(parts, count)| parts.sensor().map(|own| (own, count))).transpose()?;
        let engine = run(py, |_| {
            Ok(match sensors {
                Some((sensor, count)) => {
                    Engine::Rig(Rig::new(&accelerator, sensor, count, options, &moving_instances)?)
                }
                None => {
                    let sight = Sight::of(&options, &moving_instances);
                    Engine::Caster(Caster::new(
                        &accelerator,
                        sight,
                        options.excluded_groups[0],
                        options.miss,
                    )?)
                }
            })
        })?;
        Ok(Self {
            engine: engine.into(),
            accelerator: accelerator.into(),
            geometry,
            is_on_cuda: card.is_some(),
        })
    }

    /// The bytes that the device holds, and those that it has been sent.
    fn usage(&self) -> (u64, u64) {
        let usage = self.accelerator.usage();
        (usage.bytes, usage.uploaded_bytes)
    }

    fn is_capturing(&self, stream: usize) -> Outcome<bool> {
        check_gpu_support()?;
        Ok(self.accelerator.is_capturing(stream)?)
    }

    fn allocate(&self, bytes: usize) -> Outcome<DeviceMemory> {
        let (address, owner) = self.accelerator.allocate(bytes)?;
        Ok(DeviceMemory { address, _owner: owner.into() })
    }

    fn update(&mut self, py: Python<'_>) -> Outcome<bool> {
        check_gpu_support()?;
        let (body, engine) = (self.geometry.get().body.snapshot(py), &mut *self.engine);
        run(py, |_| Ok(engine.update(body.geometry())?))
    }

    fn scan_counts(&mut self) -> Outcome<Vec<u64>> {
        Ok(self.engine.rig()?.scan_counts()?)
    }

    fn set_scan_counts(&mut self, counts: Vec<u64>) -> Outcome<()> {
        Ok(self.engine.rig()?.set_scan_counts(&counts)?)
    }

    fn scan(
        &mut self,
        py: Python<'_>,
        poses: (PoseSource<'_>, Option<PoseSource<'_>>),
        only: Option<(Source<'_>, usize)>,
        blanked: [bool; 6],
        common: Common<'_>,
    ) -> Outcome<()> {
        let step = StepArrays {
            poses: poses.0.poses()?,
            end_poses: poses.1.as_ref().map(PoseSource::poses).transpose()?,
            only: only
                .as_ref()
                .map(|(own, length)| own.input().map(|own| (own, *length)))
                .transpose()?,
            blanked,
        };
        self.launch(py, &common, |engine, geometry, launch| {
            Ok(engine.rig()?.scan_arrays(geometry, step, launch)?)
        })
    }

    /// The arrays are the origins, the directions, and perhaps limits and environments.
    fn cast(
        &mut self,
        py: Python<'_>,
        shape: [usize; 2],
        arrays: (Source<'_>, Source<'_>, Option<Source<'_>>, Option<Source<'_>>),
        max_distance: f64,
        common: Common<'_>,
    ) -> Outcome<()> {
        let rays = RayArrays {
            shape,
            origins: arrays.0.input()?,
            directions: arrays.1.input()?,
            max_distances: arrays.2.as_ref().map(Source::input).transpose()?,
            max_distance,
            environments: arrays.3.as_ref().map(Source::input).transpose()?,
        };
        self.launch(py, &common, |engine, geometry, launch| match engine {
            Engine::Caster(caster) => Ok(caster.cast(geometry, rays, launch)?),
            Engine::Rig(_) => Err(Failure::wrong_type("a RayCaster")),
        })
    }
}

//! Keeps one rig's memory on the device up to date, and launches its kernels on the caller's arrays.

use super::accelerator::Accelerator;
use super::arrays::{Argument, Input, Launch, OUTPUT_BYTES, OUTPUT_NAMES, Output, Outputs};
use super::job::{Job, Rows, words_of};
use super::platform::{Buffer, Program};
use super::source::Kernel;
use super::stage::{Directory, Sight, Stage};
use super::store::check_room;
use crate::blocks::Blocks;
use crate::context::locked;
use crate::heap::{QUAD_BYTES, Quad, Upload, upload_changes};
use crate::members::{Member, members_of, revision_of};
use ridgecast::internals::backend::{Kind, Revision, device_error, kinship, terrain_of};
use ridgecast::internals::state::{Dimensions, dimensions};
use ridgecast::internals::support::invalid_value;
use ridgecast::{Aabb, Error, Geometry, Terrain};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The host's arrays pass through the device in pieces of about this size.
const EXCHANGE_BYTES: usize = 32 << 20;

/// Kernels count a launch's items in 32 bits.
const MOST_ITEMS: usize = 1 << 30;

/// Tells one state of a geometry from another.
enum Version {
    Revision(Revision),
    Shape(Option<Aabb>, Option<(u32, [Quad; 3])>),
    Terrain(Box<Terrain>),
}

impl Version {
    /// `None` for endless terrain, which is compared without a copy.
    fn of(geometry: Kind<'_>) -> Option<Self> {
        match geometry {
            Kind::Convex(shape) if let Dimensions::Hull { revision, .. } = dimensions(shape) => {
                Some(Self::Revision(revision))
            }
            Kind::Convex(shape) => {
                let record = Member::alone(geometry).record(&Blocks::new()).ok()?;
                Some(Self::Shape(shape.bounds(), record.map(|record| record.details(1.0))))
            }
            _ => revision_of(geometry).map(Self::Revision),
        }
    }

    fn is_that_of(&self, geometry: &dyn Geometry) -> bool {
        match (self, Self::of(Kind::of(geometry))) {
            (Self::Revision(own), Some(Self::Revision(other))) => *own == other,
            (Self::Shape(bounds, own), Some(Self::Shape(others, other))) => {
                (*bounds, *own) == (others, other)
            }
            (Self::Terrain(own), _) => {
                terrain_of(geometry).and_then(|other| kinship(own, other)) == Some(true)
            }
            _ => false,
        }
    }
}

/// What the launches use, once a geometry has been loaded.
struct Loaded {
    version: Option<Version>,
    heap: Arc<Buffer>,
    program: Arc<dyn Program>,
    directory: Directory,
}

/// The arrays of one kernel, and the rows and items in each row that they have.
pub(super) struct Batch<'a, 'b> {
    pub shape: [usize; 2],
    pub inputs: [Option<Argument<'b>>; 4],
    pub outputs: &'b mut Outputs<'a>,
    /// A flag for each row that the kernel writes, if not all. The host's other rows stay as they are.
    pub written: Option<&'b [u8]>,
}

pub(super) struct Runner {
    pub accelerator: Accelerator,
    sight: Sight,
    /// First what its owner keeps there, and then the stage.
    pub own: Arc<Buffer>,
    stage: Stage,
    loaded: Option<Loaded>,
    exchange: Buffer,
    /// Whether a CUDA graph refers to the present memory, and whether one refers to older memory.
    is_captured: bool,
    is_graph_stale: bool,
    /// What older graphs still refer to.
    retired: Vec<Arc<Buffer>>,
}

impl Runner {
    /// `head` is the start of the rig's own memory. Its first quad is not used.
    pub fn new(accelerator: &Accelerator, sight: Sight, head: &[Quad]) -> Result<Self, Error> {
        let own = Arc::new(allocate(accelerator, "the rig", head.len(), 0)?);
        own.upload(&[(0, head.as_flattened())])?;
        Ok(Self {
            accelerator: accelerator.clone(),
            sight,
            own,
            stage: Stage::new(head.len()),
            loaded: None,
            exchange: allocate(accelerator, "the rig", 1, 0)?,
            is_captured: false,
            is_graph_stale: false,
            retired: Vec::new(),
        })
    }

    pub fn is_current(&self, geometry: &dyn Geometry) -> bool {
        let version = self.loaded.as_ref().and_then(|loaded| loaded.version.as_ref());
        version.is_some_and(|version| version.is_that_of(geometry))
    }

    /// Uploads what has changed. Gives whether the CUDA graphs captured so far show an older geometry.
    pub fn update(&mut self, geometry: &dyn Geometry) -> Result<bool, Error> {
        if !self.is_current(geometry) {
            self.loaded.iter_mut().for_each(|loaded| loaded.version = None);
            // After a failure, the device's stage may be half written.
            self.load(geometry).inspect_err(|_| self.stage = Stage::new(self.stage.base))?;
        }
        Ok(self.is_graph_stale)
    }

    fn load(&mut self, geometry: &dyn Geometry) -> Result<(), Error> {
        let Accelerator { platform, meter, region, store: shared } = &self.accelerator;
        let (kind, mut before) = (Kind::of(geometry), self.stage.quads.clone());
        let members = members_of(kind)?;
        // No lock is held during an upload, which uses rayon, and so may run another rig on this thread.
        let mut store = std::mem::take(&mut *locked(shared));
        let heap = store.update(&members, *region, (&**platform, meter))?;
        let (members, is_scene) =
            (store.baked.substituted(&members), matches!(kind, Kind::Scene(_)));
        let staged = self.stage.update(&members, &store.blocks, &self.sight, is_scene);
        *locked(shared) = store;
        staged?;

        let (base, directory) = (self.stage.base, self.stage.directory.clone());
        let program = platform.program(directory.contents, &*heap.memory)?;
        let quads = base + self.stage.quads.len();
        let is_moved = self
            .loaded
            .as_ref()
            .is_none_or(|older| !Arc::ptr_eq(&older.heap, &heap) || older.directory != directory);
        // A graph keeps its addresses, so the memory that it knows must stay whole.
        if quads > self.own.quads || (is_moved && self.is_captured) {
            let spare = if self.loaded.is_some() { self.stage.quads.len() / 8 } else { 0 };
            let own = Arc::new(allocate(&self.accelerator, "the rig", quads, spare)?);
            before.truncate(own.quads - base);
            own.memory.copy_from(0, &*self.own.memory, 0..base + before.len())?;
            let older = std::mem::replace(&mut self.own, own);
            if std::mem::take(&mut self.is_captured) {
                self.retired.push(older);
                self.retired.extend(self.loaded.take().map(|loaded| loaded.heap));
                self.is_graph_stale = true;
            }
        }
        upload_changes(&*self.own, base, &before, &self.stage.quads)?;
        let terrain = || terrain_of(geometry).map(|own| Version::Terrain(Box::new(own.clone())));
        self.loaded =
            Some(Loaded { version: Version::of(kind).or_else(terrain), heap, program, directory });
        Ok(())
    }

    /// Refuses arrays that do not fit a batch of this shape, or are on another device.
    pub fn check(
        &self,
        [rows, per_row]: [usize; 2],
        inputs: &[Option<Argument<'_>>],
        outputs: &[Option<Output<'_>>],
    ) -> Result<(), Error> {
        let platform = &self.accelerator.platform;
        let check_length = |name: &str, bytes: usize, item_bytes: usize| {
            let wanted = rows.saturating_mul(per_row);
            let remedy = || format!("give {wanted} items of {item_bytes} bytes");
            match Some(bytes) == wanted.checked_mul(item_bytes) {
                true => Ok(()),
                false => Err(invalid_value(
                    &format!("the number of items of {name}"),
                    bytes / item_bytes,
                    remedy(),
                )),
            }
        };
        if per_row > MOST_ITEMS {
            return Err(invalid_value("the length of a row", per_row, "use at most 2^30 items"));
        }
        for argument in inputs.iter().flatten() {
            match argument.input {
                Input::Host(bytes, _) => {
                    check_length(argument.name, bytes.len(), argument.item_bytes())?
                }
                Input::Device(..) if rows * per_row == 0 => {}
                Input::Device(array, _) => platform.check_address(argument.name, array.address)?,
            }
        }
        for ((output, name), item_bytes) in outputs.iter().zip(OUTPUT_NAMES).zip(OUTPUT_BYTES) {
            match output {
                Some(Output::Host(bytes)) => check_length(name, bytes.len(), item_bytes)?,
                Some(Output::Device(array)) if rows * per_row > 0 => {
                    platform.check_address(name, array.address)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Catches up with the geometry, and places the moving instances. Fills in the job's part of the stage.
    pub fn begin(
        &mut self,
        geometry: &dyn Geometry,
        launch: &Launch<'_>,
        job: &mut Job,
    ) -> Result<(), Error> {
        let (stream, wanted) = (launch.stream, self.sight.moving_instances.len());
        let poses =
            launch.instance_poses.map(|(poses, _)| Argument::of_poses("instance_poses", poses));
        let shape = launch.instance_poses.map_or([0; 2], |(_, shape)| shape);
        if shape[0].checked_mul(shape[1]) != Some(wanted) {
            let remedy =
                format!("give one for each of the {wanted} moving instances, at every step");
            return Err(invalid_value(
                "the number of instance poses",
                shape[0].saturating_mul(shape[1]),
                remedy,
            ));
        }
        self.check(shape, &[poses], &[])?;
        if !self.accelerator.platform.is_capturing(stream)? {
            self.update(geometry)?;
        } else if self.is_current(geometry) {
            (self.is_captured, self.is_graph_stale) = (true, false);
        } else {
            return Err(device_error(
                "the geometry has changed, and nothing can be uploaded while a CUDA graph is captured; call update before the capture",
            ));
        }

        let directory = &self.stage.directory;
        job.centre[..3].copy_from_slice(&directory.centre);
        (job.sets, job.set_count) = (directory.sets as u32, directory.set_count as u32);
        (job.list, job.two) = (directory.moves as u32, 2);
        self.run_on(Kernel::Place, *job, shape, [poses, None], stream)?;
        for level in 0..self.stage.directory.refits.len() {
            let [list, length] = self.stage.directory.refits[level];
            self.run_on(
                Kernel::Refit,
                Job { list: list as u32, ..*job },
                [length, 1],
                [None; 2],
                stream,
            )?;
        }
        Ok(())
    }

    /// Runs a kernel that has no outputs.
    pub fn run_on(
        &mut self,
        kernel: Kernel,
        job: Job,
        shape: [usize; 2],
        [first, second]: [Option<Argument<'_>>; 2],
        stream: usize,
    ) -> Result<(), Error> {
        let inputs = [first, second, None, None];
        let batch = Batch { shape, inputs, outputs: &mut Outputs::default(), written: None };
        self.run(kernel, job, batch, stream)
    }

    /// Runs a kernel once for each item. With all arrays on the device, this only launches.
    pub fn run(
        &mut self,
        kernel: Kernel,
        mut job: Job,
        mut batch: Batch<'_, '_>,
        stream: usize,
    ) -> Result<(), Error> {
        let [rows, per_row] = batch.shape;
        if rows * per_row == 0 {
            return Ok(());
        }
        let row_bytes = per_row * batch.host_bytes_per_item();
        // Each of the ten arrays starts on a quad, and the first quad reports faults.
        let quads_for = |rows: usize| (rows * row_bytes).div_ceil(QUAD_BYTES) + 11;
        let room = (self.accelerator.platform.most_quads()[1].saturating_sub(12) * QUAD_BYTES)
            .min(EXCHANGE_BYTES);
        let at_once =
            room.checked_div(row_bytes).unwrap_or(rows).clamp(1, MOST_ITEMS / per_row).min(rows);
        if row_bytes > 0 && self.exchange.quads < quads_for(at_once) {
            self.exchange = allocate(&self.accelerator, "one scan", quads_for(at_once), 0)?;
        }

        let Loaded { heap, program, .. } =
            self.loaded.as_ref().expect("`begin` has loaded a geometry");
        let memories = [&*heap.memory, &*self.own.memory, &*self.exchange.memory];
        let most_threads = self.accelerator.platform.most_threads();
        for first in (0..rows).step_by(at_once) {
            let rows = first..rows.min(first + at_once);
            if batch
                .written
                .is_some_and(|written| written[rows.clone()].iter().all(|&flag| flag == 0))
            {
                continue;
            }
            let (items, readings) =
                (rows.len() * per_row, batch.send(&self.exchange, rows.clone(), &mut job)?);
            (job.first_row, job.item_count, job.per_row) =
                (first as u32, items as u32, per_row as u32);
            for first_item in (0..items).step_by(most_threads) {
                job.first_item = first_item as u32;
                program.launch(
                    kernel,
                    &job,
                    memories,
                    most_threads.min(items - first_item) as u32,
                    stream,
                )?;
            }
            if let Kernel::Scan | Kernel::Rays = kernel {
                self.accelerator.meter.rays.fetch_add(items as u64, Relaxed);
            }
            if readings > 1 {
                let mut has_fault = false;
                self.exchange.memory.read(0..readings, &mut |bytes| {
                    has_fault = !batch.receive(bytes, rows.clone())
                })?;
                if has_fault {
                    return Err(device_error(format!(
                        "the driver of the GPU {} cut a long ray short; use fewer instances in one place, or the CPU",
                        self.accelerator.name()
                    )));
                }
            }
        }
        Ok(())
    }
}

fn allocate(
    accelerator: &Accelerator,
    what: &str,
    quads: usize,
    spare: usize,
) -> Result<Buffer, Error> {
    let platform = &*accelerator.platform;
    let [_, most] = platform.most_quads();
    check_room(platform, what, [quads, most])?;
    Buffer::new(platform, (quads + spare).min(most), &accelerator.meter)
}

impl Batch<'_, '_> {
    fn host_bytes_per_item(&self) -> usize {
        let inputs =
            self.inputs.iter().flatten().filter(|own| matches!(own.input, Input::Host(..)));
        let outputs = self.outputs.iter().zip(OUTPUT_BYTES);
        let outputs = outputs.filter(|(own, _)| matches!(own, Some(Output::Host(_))));
        inputs.map(Argument::item_bytes).chain(outputs.map(|(_, bytes)| bytes)).sum()
    }

    /// Points the job at these rows of each array, and sends those of the host's inputs. The exchange holds a quad
    /// for faults, the host's outputs and then its inputs. Gives the quad at which the outputs end.
    fn send(&self, exchange: &Buffer, rows: Range<usize>, job: &mut Job) -> Result<usize, Error> {
        let (per_row, mut next) = (self.shape[1], 1);
        let mut take = |item_bytes: usize, kind| {
            let (quad, strides) = (next, [per_row * item_bytes, item_bytes]);
            next += (rows.len() * strides[0]).div_ceil(QUAD_BYTES);
            let address = words_of(exchange.memory.address() + (quad * QUAD_BYTES) as u64);
            (quad..next, Rows { address, strides: strides.map(|bytes| bytes as u32), kind })
        };
        let mut readings = 1;
        for ((output, item_bytes), own) in
            self.outputs.iter().zip(OUTPUT_BYTES).zip(&mut job.outputs)
        {
            *own = match output {
                None => Rows::default(),
                Some(Output::Device(array)) => array.rows_from(rows.start, [1; 4]),
                Some(Output::Host(_)) => {
                    let (quads, own) = take(item_bytes, [1; 4]);
                    readings = quads.end;
                    own
                }
            };
        }
        if readings > 1 {
            exchange.memory.upload(&[(0, &[0])])?;
        }
        for (argument, own) in self.inputs.iter().zip(&mut job.inputs) {
            *own = match argument.map(|argument| (argument, argument.input)) {
                None => Rows::default(),
                Some((argument, Input::Device(array, _))) => {
                    array.rows_from(rows.start, argument.kind())
                }
                Some((argument, Input::Host(bytes, _))) => {
                    let (quads, own) = take(argument.item_bytes(), argument.kind());
                    let row_bytes = per_row * argument.item_bytes();
                    let bytes = &bytes[rows.start * row_bytes..rows.end * row_bytes];
                    match bytemuck::try_cast_slice(bytes) {
                        Ok(words) => exchange.memory.upload(&[(4 * quads.start, words)])?,
                        Err(_) => exchange
                            .memory
                            .upload(&[(4 * quads.start, &bytemuck::pod_collect_to_vec(bytes))])?,
                    }
                    own
                }
            };
        }
        Ok(readings)
    }

    /// Copies the host's outputs out of the exchange. False if a kernel has reported a fault.
    fn receive(&mut self, bytes: &[u8], rows: Range<usize>) -> bool {
        let mut rest = &bytes[QUAD_BYTES..];
        for (output, item_bytes) in self.outputs.iter_mut().zip(OUTPUT_BYTES) {
            let Some(Output::Host(array)) = output else { continue };
            let row_bytes = self.shape[1] * item_bytes;
            let (own, later) = rest.split_at((rows.len() * row_bytes).next_multiple_of(QUAD_BYTES));
            let target = &mut array[rows.start * row_bytes..rows.end * row_bytes];
            match self.written {
                None => target.copy_from_slice(&own[..target.len()]),
                Some(written) => (target
                    .chunks_mut(row_bytes)
                    .zip(own.chunks(row_bytes))
                    .zip(&written[rows.clone()]))
                .filter(|&(_, &flag)| flag != 0)
                .for_each(|((target, own), _)| target.copy_from_slice(own)),
            }
            rest = later;
        }
        bytes[..4] == [0; 4]
    }
}

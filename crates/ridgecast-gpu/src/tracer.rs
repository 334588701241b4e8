//! Batches of rays: packed for the device, narrowed down there, and settled exactly on the CPU.

use crate::context::{Context, locked};
use crate::heap::Quad;
use crate::lane::{Job, Lane, RAYS_PER_DISPATCH};
use crate::lighting::illuminate;
use crate::resident::{FIRST_SCENE_RECORD, Resident};
use crate::shader::Question;
use rayon::prelude::*;
use ridgecast::internals::backend::{Backend, Candidate, Kind, Light, Lighting, Masks};
use ridgecast::{DeviceUsage, Error, HeightField, Hit, Ray};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

// What `cast.wgsl` puts in place of a primitive.
const NOTHING: u32 = u32::MAX;
const RETRACE: u32 = u32::MAX - 1;
const BLOCKED: u32 = u32::MAX - 2;

/// An open adapter, and the lanes that no thread is using.
pub(crate) struct Gpu {
    pub context: Arc<Context>,
    lanes: Mutex<Vec<Lane>>,
}

impl Gpu {
    pub fn new(context: Context) -> Arc<Self> {
        Arc::new(Self { context: Arc::new(context), lanes: Mutex::default() })
    }

    fn with_lane(&self, work: impl FnOnce(&Lane) -> Result<(), Error>) -> Result<(), Error> {
        let idle = locked(&self.lanes).pop();
        let lane = idle.map_or_else(|| Lane::new(&self.context, RAYS_PER_DISPATCH), Ok)?;
        self.context.guarded(|| work(&lane))?;
        locked(&self.lanes).push(lane);
        Ok(())
    }
}

pub(crate) struct Tracer {
    gpu: Arc<Gpu>,
    resident: Mutex<Option<Arc<Resident>>>,
    uploaded_bytes: Arc<AtomicU64>,
    rays: AtomicU64,
    retraced_rays: AtomicU64,
}

/// What the device has found out about one ray.
enum Finding<'a> {
    /// Whatever may be nearest is among these.
    Among(&'a [Candidate]),
    Blocked,
    Unsettled,
}

impl Tracer {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self {
            gpu,
            resident: Mutex::default(),
            uploaded_bytes: Arc::default(),
            rays: 0.into(),
            retraced_rays: 0.into(),
        }
    }

    /// No lock is held during an upload, which uses rayon, and so may run another batch on this thread.
    pub fn resident(&self, geometry: Kind<'_>) -> Result<Arc<Resident>, Error> {
        let older = match &mut *locked(&self.resident) {
            Some(resident) if resident.is_copy_of(geometry) => return Ok(resident.clone()),
            older => older.take(),
        };
        let resident =
            Arc::new(Resident::new(&self.gpu.context, geometry, older, &self.uploaded_bytes)?);
        Ok(locked(&self.resident).insert(resident).clone())
    }

    fn answer<T: Send>(
        &self,
        geometry: Kind<'_>,
        (question, masks): (Question, Masks),
        rays: &[Ray],
        answers: &mut [T],
        settle: impl Fn(&Ray, Finding<'_>) -> T + Sync,
    ) -> Result<(), Error> {
        let (resident, context) = (self.resident(geometry)?, &*self.gpu.context);
        self.rays.fetch_add(rays.len() as u64, Relaxed);
        let Some(frame) = resident.frame() else {
            answers
                .iter_mut()
                .zip(rays)
                .for_each(|(answer, ray)| *answer = settle(ray, Finding::Among(&[])));
            return Ok(());
        };
        let stride = 1 + usize::from(resident.contents.is_scene);
        let tasks =
            rays.par_chunks(RAYS_PER_DISPATCH).zip(answers.par_chunks_mut(RAYS_PER_DISPATCH));
        tasks.try_for_each_init(
            <(Vec<_>, Vec<Quad>)>::default,
            |(packed, found), (rays, answers)| {
                packed.clear();
                packed.extend(rays.iter().map(|ray| frame.pack(ray)));
                found.resize(stride * rays.len(), Quad::default());
                self.gpu.with_lane(|lane| {
                    lane.send(context, packed);
                    lane.dispatch(
                        context,
                        &resident,
                        question,
                        &Job::new(&resident, rays.len(), masks),
                    );
                    lane.receive(context, found)
                })?;
                let (mut retraced, mut candidates) =
                    (0, [Candidate { instance: 0, primitive: 0 }; 4]);
                for ((ray, answer), found) in
                    rays.iter().zip(answers).zip(found.chunks_exact(stride))
                {
                    let finding = match found[0][0] {
                        BLOCKED => Finding::Blocked,
                        first if first == RETRACE || frame.is_beyond(ray) => Finding::Unsettled,
                        _ => Finding::Among(listed(found[0], found[stride - 1], &mut candidates)),
                    };
                    retraced += u64::from(matches!(finding, Finding::Unsettled));
                    *answer = settle(ray, finding);
                }
                self.retraced_rays.fetch_add(retraced, Relaxed);
                Ok(())
            },
        )
    }
}

#[inline]
fn listed(primitives: Quad, records: Quad, list: &mut [Candidate; 4]) -> &[Candidate] {
    let mut count = 0;
    for (primitive, record) in primitives.into_iter().zip(records) {
        list[count] = Candidate { instance: record.wrapping_sub(FIRST_SCENE_RECORD), primitive };
        count += usize::from(primitive != NOTHING);
    }
    &list[..count]
}

impl Backend for Tracer {
    fn name(&self) -> &str {
        &self.gpu.context.name
    }

    fn is_software(&self) -> bool {
        self.gpu.context.is_software
    }

    fn usage(&self) -> DeviceUsage {
        let mut usage = DeviceUsage::default();
        usage.bytes = locked(&self.resident).as_ref().map_or(0, |resident| resident.heap.bytes());
        usage.uploaded_bytes = self.uploaded_bytes.load(Relaxed);
        (usage.rays, usage.retraced_rays) =
            (self.rays.load(Relaxed), self.retraced_rays.load(Relaxed));
        usage
    }

    fn load(&self, geometry: Kind<'_>) -> Result<(), Error> {
        self.resident(geometry).map(drop)
    }

    fn cast_rays(
        &self,
        geometry: Kind<'_>,
        rays: &[Ray],
        masks: Masks,
        hits: &mut [Option<Hit>],
    ) -> Result<(), Error> {
        self.answer(
            geometry,
            (Question::Nearest, masks),
            rays,
            hits,
            |ray, finding| match finding {
                Finding::Among(candidates) => geometry.nearest_among(ray, candidates),
                Finding::Blocked | Finding::Unsettled => {
                    geometry.geometry().cast_ray_with(ray, &masks.options())
                }
            },
        )
    }

    fn cast_rays_any(
        &self,
        geometry: Kind<'_>,
        rays: &[Ray],
        masks: Masks,
        blocked: &mut [bool],
    ) -> Result<(), Error> {
        self.answer(geometry, (Question::Any, masks), rays, blocked, |ray, finding| match finding {
            Finding::Among(candidates) => {
                candidates.iter().any(|&each| geometry.hit_on(ray, each).is_some())
            }
            Finding::Blocked => true,
            Finding::Unsettled => geometry.geometry().cast_ray_any_with(ray, &masks.options()),
        })
    }

    fn illuminate(
        &self,
        field: &HeightField,
        lighting: Lighting,
        lights: &[Light],
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Vec<f32>, Error> {
        let resident = self.resident(Kind::Field(field))?;
        illuminate(&self.gpu.context, &resident, field.heights().len(), lighting, lights, progress)
    }
}

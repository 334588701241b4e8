//! The buffers of one dispatch in flight. Each thread that casts has its own.

use crate::context::Context;
use crate::heap::Quad;
use crate::layout::frame::PackedRay;
use crate::layout::record::masks;
use crate::resident::Resident;
use crate::shader::Question;
use ridgecast::Error;
use ridgecast::internals::backend::Masks;
use wgpu::BufferUsages as Usage;

/// With the limit on a ray's steps, this keeps a dispatch far below a watchdog's two seconds.
pub(crate) const RAYS_PER_DISPATCH: usize = 1 << 15;

/// The struct of `job.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Job {
    count: u32,
    root: u32,
    masks: Quad,
    two: u32,
    pub first: u32,
    pub light: [f32; 3],
    pub weight: f32,
    pub stride: f32,
    padding: [u32; 3],
}

impl Job {
    pub fn new(
        resident: &Resident,
        count: usize,
        Masks { layers, excluded_group, environment }: Masks,
    ) -> Self {
        let (count, masks) = (count as u32, masks(layers, excluded_group, environment));
        Self { count, root: resident.root(), masks, two: 2, ..Self::default() }
    }
}

pub(crate) struct Lane {
    /// The job, the rays and the answers.
    buffers: [wgpu::Buffer; 3],
    readback: wgpu::Buffer,
    binding: wgpu::BindGroup,
}

impl Lane {
    /// It has 32 bytes for each ray, and as many for its answer.
    pub fn new(context: &Context, rays: usize) -> Result<Self, Error> {
        context.guarded(|| {
            let bytes = (rays * size_of::<PackedRay>()) as u64;
            let buffers = [
                context.buffer(size_of::<Job>() as u64, Usage::UNIFORM | Usage::COPY_DST),
                context.buffer(bytes, Usage::STORAGE | Usage::COPY_DST),
                context.buffer(bytes, Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC),
            ];
            let readback = context.buffer(bytes, Usage::MAP_READ | Usage::COPY_DST);
            Ok(Self { binding: context.bind(&context.lane_layout, &buffers), buffers, readback })
        })
    }

    pub fn send(&self, context: &Context, rays: &[PackedRay]) {
        context.queue.write_buffer(&self.buffers[1], 0, bytemuck::cast_slice(rays));
    }

    pub fn clear_answers(&self, context: &Context) -> wgpu::SubmissionIndex {
        context.submit(|encoder| encoder.clear_buffer(&self.buffers[2], 0, None))
    }

    pub fn dispatch(
        &self,
        context: &Context,
        resident: &Resident,
        question: Question,
        job: &Job,
    ) -> wgpu::SubmissionIndex {
        let pipeline = context.pipeline(resident.variant(question));
        context.queue.write_buffer(&self.buffers[0], 0, bytemuck::bytes_of(job));
        context.dispatch(&pipeline, [&resident.heap.binding, &self.binding], job.count)
    }

    /// Waits for all that was dispatched.
    pub fn receive<T: bytemuck::Pod>(
        &self,
        context: &Context,
        answers: &mut [T],
    ) -> Result<(), Error> {
        let source = (&self.buffers[2], 0, size_of_val(answers) as u64);
        context.read_back(source, &self.readback, |bytes| {
            bytemuck::cast_slice_mut(answers).copy_from_slice(bytes)
        })
    }
}

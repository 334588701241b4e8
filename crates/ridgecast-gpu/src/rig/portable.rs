//! The platform of wgpu.

use super::job::Job;
use super::platform::{Memory, Platform, Program, downcast};
use super::source::{KERNEL_NAMES, Kernel, wgsl};
use crate::context::{Context, layout_of, locked};
use crate::heap::{Heap, QUAD_BYTES, Upload};
use crate::shader::Contents;
use ridgecast::Error;
use ridgecast::internals::backend::device_error;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use wgpu::{BufferBindingType, BufferUsages};

/// Keeps a dispatch far below a watchdog's two seconds, even on an integrated GPU.
const MOST_THREADS: usize = 1 << 20;

pub(super) struct Portable {
    pub context: Arc<Context>,
    programs: Mutex<HashMap<(Contents, usize), Arc<Shaders>>>,
}

impl Portable {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, programs: Mutex::default() }
    }
}

impl Platform for Portable {
    fn name(&self) -> &str {
        &self.context.name
    }

    fn is_software(&self) -> bool {
        self.context.is_software
    }

    fn most_quads(&self) -> [usize; 2] {
        [self.context.most_pages, 1].map(|pages| pages << self.context.page_bits)
    }

    fn most_threads(&self) -> usize {
        MOST_THREADS
    }

    fn allocate(&self, quads: usize) -> Result<Box<dyn Memory>, Error> {
        let heap = Heap::new(&self.context, quads, 0, &Arc::default())?;
        Ok(Box::new(Pages { context: self.context.clone(), heap, readback: Mutex::default() }))
    }

    fn program(&self, contents: Contents, heap: &dyn Memory) -> Result<Arc<dyn Program>, Error> {
        let (context, pages) = (&self.context, downcast::<Pages>(heap).heap.pages.len());
        let written = BufferBindingType::Storage { read_only: false };
        let kinds = [BufferBindingType::Uniform, written, written];
        let parse =
            || Shaders {
                context: context.clone(),
                module: context.module(&wgsl(contents, pages, context.page_bits)),
                pages,
                layout: layout_of(&context.device, kinds.into_iter()),
                job: Mutex::new(context.buffer(
                    size_of::<Job>() as u64,
                    BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                )),
                pipelines: Default::default(),
            };
        context.guarded(|| {
            let mut programs = locked(&self.programs);
            Ok(programs.entry((contents, pages)).or_insert_with(|| Arc::new(parse())).clone() as _)
        })
    }

    fn check_address(&self, name: &str, _address: u64) -> Result<(), Error> {
        Err(device_error(format!("{name} is in CUDA memory, which only a CUDA device can read")))
    }

    fn is_capturing(&self, _stream: usize) -> Result<bool, Error> {
        Ok(false)
    }
}

/// All but the geometry fits on one page.
struct Pages {
    context: Arc<Context>,
    heap: Heap,
    readback: Mutex<Option<wgpu::Buffer>>,
}

impl Upload for Pages {
    fn upload(&self, pieces: &[(usize, &[u32])]) -> Result<(), Error> {
        self.heap.upload(pieces)
    }
}

impl Memory for Pages {
    fn address(&self) -> u64 {
        0
    }

    fn read(&self, quads: Range<usize>, read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        let [offset, bytes] = [quads.start, quads.len()].map(|quads| (quads * QUAD_BYTES) as u64);
        let (context, mut readback) = (&self.context, locked(&self.readback));
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = match readback.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => context.guarded(|| Ok(context.buffer(bytes, usage)))?,
        };
        let source = (&self.heap.pages[0], offset, bytes);
        context.guarded(|| context.read_back(source, readback.insert(buffer), read))
    }

    fn copy_from(
        &self,
        target: usize,
        older: &dyn Memory,
        quads: Range<usize>,
    ) -> Result<(), Error> {
        self.heap.copy_from(target, &downcast::<Self>(older).heap, quads.start, quads.len())
    }
}

struct Shaders {
    context: Arc<Context>,
    module: wgpu::ShaderModule,
    pages: usize,
    layout: wgpu::BindGroupLayout,
    /// The lock keeps another thread's job from coming between a write and its dispatch.
    job: Mutex<wgpu::Buffer>,
    /// Each is compiled on first use.
    pipelines: [OnceLock<wgpu::ComputePipeline>; KERNEL_NAMES.len()],
}

impl Program for Shaders {
    fn launch(
        &self,
        kernel: Kernel,
        job: &Job,
        memories: [&dyn Memory; 3],
        threads: u32,
        _stream: usize,
    ) -> Result<(), Error> {
        let (context, name) = (&self.context, KERNEL_NAMES[kernel as usize]);
        let [heap, own, exchange] = memories.map(|memory| &downcast::<Pages>(memory).heap);
        context.guarded(|| {
            let compile = || context.compile(&self.module, Some(name), (self.pages, &self.layout));
            let pipeline = self.pipelines[kernel as usize].get_or_init(compile);
            let uniform = locked(&self.job);
            let buffers = [&*uniform, &own.pages[0], &exchange.pages[0]].map(Clone::clone);
            context.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(job));
            let groups = [&heap.binding, &context.bind(&self.layout, &buffers)];
            context.dispatch(pipeline, groups, threads);
            Ok(())
        })
    }
}

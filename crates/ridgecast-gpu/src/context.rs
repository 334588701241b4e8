//! The adapter, its queue and its compiled shaders, with wgpu's failures turned into errors.

use crate::shader::Variant;
use pollster::block_on;
use ridgecast::Error;
use ridgecast::internals::backend::device_error;
use std::collections::HashMap;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use wgpu::{BindGroupLayout, BufferBindingType, ComputePipeline, DeviceType, ErrorFilter};

const ADAPTER_VARIABLE: &str = "WGPU_ADAPTER_NAME";

const WORKGROUP_SIZE: u32 = 64;

pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
    pub is_software: bool,
    /// A binding holds 2 to this power quads of 16 bytes.
    pub page_bits: u32,
    pub most_pages: usize,
    /// For a job, its rays and its answers.
    pub lane_layout: BindGroupLayout,
    pipelines: Mutex<HashMap<Variant, ComputePipeline>>,
    loss: Arc<OnceLock<String>>,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn choose_adapter() -> Result<wgpu::Adapter, Error> {
    let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
    settings.flags = wgpu::InstanceFlags::empty();
    let adapters = block_on(
        wgpu::Instance::new(settings.with_env()).enumerate_adapters(wgpu::Backends::all()),
    );
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let wanted = std::env::var(ADAPTER_VARIABLE).unwrap_or_default();
    let rank = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    let is_wanted = |adapter: &wgpu::Adapter| {
        adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase())
    };
    adapters.into_iter().filter(is_wanted).min_by_key(rank).ok_or_else(|| match names.is_empty() {
        true => device_error("no GPU adapter was found; install a Vulkan, Metal or DirectX 12 driver, or use the CPU"),
        false => device_error(format!("{ADAPTER_VARIABLE} is {wanted:?}, but the adapters are {names:?}; name one of them")),
    })
}

pub(crate) fn layout_of(
    device: &wgpu::Device,
    kinds: impl Iterator<Item = BufferBindingType>,
) -> BindGroupLayout {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

const READ_ONLY: BufferBindingType = BufferBindingType::Storage { read_only: true };

impl Context {
    /// Uses bindings of at most `binding_bytes`, and at most `most_pages` of them.
    pub fn open(binding_bytes: u64, most_pages: usize) -> Result<Self, Error> {
        let adapter = choose_adapter()?;
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let request = wgpu::DeviceDescriptor {
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&request)).map_err(|error| {
            device_error(format!(
                "the GPU {} cannot be opened ({error}); update its driver, or use the CPU",
                info.name
            ))
        })?;
        let loss = Arc::new(OnceLock::new());
        let [when_lost, when_failed] = [loss.clone(), loss.clone()];
        device.set_device_lost_callback(move |reason, text| {
            drop(when_lost.set(format!("{reason:?} {text}")))
        });
        device.on_uncaptured_error(Arc::new(move |error| drop(when_failed.set(error.to_string()))));

        let bytes =
            binding_bytes.min(limits.max_storage_buffer_binding_size).min(limits.max_buffer_size);
        let page_bits = (bytes / 16).ilog2();
        // The rays and the answers take a binding each, and links keep one bit of an address for themselves.
        let free_bindings = limits.max_storage_buffers_per_shader_stage.saturating_sub(2) as usize;
        let kinds = [
            BufferBindingType::Uniform,
            READ_ONLY,
            BufferBindingType::Storage { read_only: false },
        ];
        Ok(Self {
            lane_layout: layout_of(&device, kinds.into_iter()),
            device,
            queue,
            is_software: info.device_type == DeviceType::Cpu,
            name: info.name,
            page_bits,
            most_pages: most_pages.min(free_bindings).min(1 << 31u32.saturating_sub(page_bits)),
            pipelines: Mutex::default(),
            loss,
        })
    }

    pub fn is_lost(&self) -> bool {
        self.loss.get().is_some()
    }

    pub fn lost(&self, cause: impl Display) -> Error {
        let cause = self.loss.get_or_init(|| cause.to_string()).trim();
        device_error(format!(
            "the GPU {} was lost ({cause}); open it again, or use the CPU",
            self.name
        ))
    }

    /// wgpu reports failures on the side, and panics on some of a lost device's.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        if self.is_lost() {
            return Err(self.lost(""));
        }
        let [invalid, memory] = [ErrorFilter::Validation, ErrorFilter::OutOfMemory]
            .map(|kind| self.device.push_error_scope(kind));
        let result = catch_unwind(AssertUnwindSafe(work));
        match (block_on(memory.pop()), block_on(invalid.pop()), result) {
            (Some(_), ..) => Err(device_error(format!(
                "the GPU {} is out of memory; use a smaller part of the geometry, or the CPU",
                self.name
            ))),
            (_, Some(error), _) => Err(self.lost(error)),
            (.., Ok(result)) if !self.is_lost() => result,
            _ => Err(self.lost("its driver failed")),
        }
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn bind(&self, layout: &BindGroupLayout, buffers: &[wgpu::Buffer]) -> wgpu::BindGroup {
        let entries = (0..).zip(buffers).map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }

    pub fn heap_layout(&self, pages: usize) -> BindGroupLayout {
        layout_of(&self.device, std::iter::repeat_n(READ_ONLY, pages))
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()])
    }

    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<(), Error> {
        let until = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(until).map(drop).map_err(|error| self.lost(error))
    }

    pub fn module(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// Its first group of bindings is a heap of this many pages.
    pub fn compile(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: Option<&str>,
        (pages, second_group): (usize, &BindGroupLayout),
    ) -> ComputePipeline {
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.heap_layout(pages)), Some(second_group)],
            ..Default::default()
        });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module,
            entry_point,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// Runs `threads` invocations, in workgroups of 64.
    pub fn dispatch(
        &self,
        pipeline: &ComputePipeline,
        groups: [&wgpu::BindGroup; 2],
        threads: u32,
    ) -> wgpu::SubmissionIndex {
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(threads.div_ceil(WORKGROUP_SIZE), 1, 1);
        })
    }

    /// Waits for all that was dispatched, and lends the host these bytes of `source`.
    pub fn read_back(
        &self,
        (source, offset, bytes): (&wgpu::Buffer, u64, u64),
        readback: &wgpu::Buffer,
        read: impl FnOnce(&[u8]),
    ) -> Result<(), Error> {
        let (sender, receiver) = std::sync::mpsc::channel();
        let submission = self
            .submit(|encoder| encoder.copy_buffer_to_buffer(source, offset, readback, 0, bytes));
        readback.map_async(wgpu::MapMode::Read, ..bytes, move |result| drop(sender.send(result)));
        self.wait(submission)?;
        // Another thread's poll may be the one that runs the callback.
        receiver.recv().map_err(|error| self.lost(error))?.map_err(|error| self.lost(error))?;
        read(&readback.get_mapped_range(..bytes).map_err(|error| self.lost(error))?);
        readback.unmap();
        Ok(())
    }

    pub fn pipeline(&self, variant: Variant) -> ComputePipeline {
        let compile = || {
            let module = self.module(&variant.source(self.page_bits));
            self.compile(&module, None, (variant.pages, &self.lane_layout))
        };
        locked(&self.pipelines).entry(variant).or_insert_with(compile).clone()
    }
}

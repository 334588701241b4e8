//! One NVIDIA card: its memory, its compiled kernels and their launches.
//!
//! All calls go to the card's primary context, which the frameworks use too, so their arrays and streams are valid here.

use super::driver::{self, Driver, Handle};
use super::nvrtc::{self, Nvrtc};
use super::translate::to_cuda;
use crate::context::locked;
use crate::heap::{QUAD_BYTES, Upload};
use crate::rig::job::Job;
use crate::rig::platform::{Memory, Platform, Program, downcast};
use crate::rig::source::{KERNEL_NAMES, Kernel, wgsl};
use crate::shader::Contents;
use ridgecast::Error;
use ridgecast::internals::backend::device_error;
use std::collections::{BTreeMap, HashMap};
use std::ffi::{CStr, CString, c_int, c_void};
use std::ops::Range;
use std::ptr::{from_mut, from_ref, null_mut};
use std::sync::{Arc, Mutex};

/// As the kernels declare it.
const BLOCK_SIZE: u32 = 64;

/// A link keeps one bit of an address for itself.
const MOST_QUADS: usize = 1 << 31;

/// It is never closed, and neither are its modules.
struct Card {
    driver: &'static Driver,
    number: c_int,
    context: Handle,
    name: String,
    capability: i32,
    nvrtc: &'static Nvrtc,
    programs: Mutex<HashMap<Contents, Arc<Kernels>>>,
}

pub(in crate::rig) fn open(number: u32) -> Result<Arc<dyn Platform>, Error> {
    static CARDS: Mutex<BTreeMap<u32, &'static Card>> = Mutex::new(BTreeMap::new());
    let mut cards = locked(&CARDS);
    if !cards.contains_key(&number) {
        let card = Card::new(driver::get()?, number)?;
        cards.extend([(number, &*Box::leak(Box::new(card)))]);
    }
    Ok(Arc::new(cards[&number]))
}

impl Card {
    fn new(driver: &'static Driver, number: u32) -> Result<Self, Error> {
        let check = |status| match status {
            0 => Ok(()),
            _ => Err(device_error(format!(
                "the CUDA device {number} cannot be opened ({}); check it with nvidia-smi",
                driver.describe(status)
            ))),
        };
        let (mut count, mut device, mut context, mut name, mut parts) =
            (0, 0, 0, [0u8; 256], [0; 2]);
        let mut version = 0;
        // SAFETY: each pointer is to a local of the type that the driver writes, and the name's room is stated.
        unsafe {
            check((driver.cuDriverGetVersion)(&mut version))?;
            check((driver.cuDeviceGetCount)(&mut count))?;
            if number >= count as u32 {
                return Err(device_error(format!(
                    "there is no CUDA device {number}; this process sees {count}, counted from 0"
                )));
            }
            check((driver.cuDeviceGet)(&mut device, number as c_int))?;
            check((driver.cuDeviceGetName)(name.as_mut_ptr().cast(), 255, device))?;
            for (part, attribute) in parts.iter_mut().zip(driver::CAPABILITY_ATTRIBUTES) {
                check((driver.cuDeviceGetAttribute)(part, attribute, device))?;
            }
            check((driver.cuDevicePrimaryCtxRetain)(&mut context, device))?;
        }
        let name =
            CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
        let (capability, programs) = (10 * parts[0] + parts[1], Mutex::default());
        Ok(Self {
            driver,
            number: number as c_int,
            context,
            name,
            capability,
            nvrtc: nvrtc::get(version / 1000)?,
            programs,
        })
    }

    /// Makes the card's context current for one call, and gives its status. The thread keeps the context it had.
    fn status(&self, call: impl FnOnce(&Driver) -> c_int) -> c_int {
        // SAFETY: the context is retained for good, and each push has its pop.
        let pushed = unsafe { (self.driver.cuCtxPushCurrent_v2)(self.context) };
        if pushed != 0 {
            return pushed;
        }
        let status = call(self.driver);
        // SAFETY: as above.
        unsafe { (self.driver.cuCtxPopCurrent_v2)(&mut 0) };
        status
    }

    fn check(&self, what: &str, status: c_int) -> Result<(), Error> {
        let name = &self.name;
        match status {
            0 => Ok(()),
            driver::OUT_OF_MEMORY => Err(device_error(format!(
                "the GPU {name} has too little memory to {what}; free some, such as a framework's cache, or use fewer robots, outputs or less geometry"
            ))),
            _ => Err(device_error(format!(
                "the GPU {name} failed to {what} ({})",
                self.driver.describe(status)
            ))),
        }
    }

    fn call(&self, what: &str, call: impl FnOnce(&Driver) -> c_int) -> Result<(), Error> {
        self.check(what, self.status(call))
    }

    /// Waits for all streams before and after, since any of them may use the memory.
    fn in_between(&self, work: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        // SAFETY: it takes no argument.
        let wait = || self.call("finish its work", |driver| unsafe { (driver.cuCtxSynchronize)() });
        wait().and_then(|()| work()).and_then(|()| wait())
    }

    fn load(&'static self, contents: Contents) -> Result<Kernels, Error> {
        let (image, mut module) =
            (self.nvrtc.compile(&to_cuda(&wgsl(contents, 1, 0))?, self.capability)?, 0);
        // SAFETY: the image is what NVRTC has written.
        let status = self.status(|driver| unsafe {
            (driver.cuModuleLoadData)(&mut module, image.as_ptr().cast())
        });
        if ![0, driver::OUT_OF_MEMORY].contains(&status) {
            return Err(device_error(format!(
                "the driver of the GPU {} refuses the kernels ({}); update it, or use an NVRTC of the CUDA version that nvidia-smi shows",
                self.name,
                self.driver.describe(status)
            )));
        }
        self.check("load the kernels", status)?;
        let mut functions = [0; KERNEL_NAMES.len()];
        for (function, name) in functions.iter_mut().zip(KERNEL_NAMES) {
            let name = CString::new(format!("ridgecast_{name}")).unwrap_or_default();
            // SAFETY: the module is loaded, and the name ends in a zero.
            self.call("load the kernels", |driver| unsafe {
                (driver.cuModuleGetFunction)(function, module, name.as_ptr())
            })?;
        }
        Ok(Kernels { card: self, functions })
    }
}

impl Platform for &'static Card {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_software(&self) -> bool {
        false
    }

    fn most_quads(&self) -> [usize; 2] {
        [MOST_QUADS; 2]
    }

    fn most_threads(&self) -> usize {
        1 << 30
    }

    fn allocate(&self, quads: usize) -> Result<Box<dyn Memory>, Error> {
        let (bytes, mut address) = (quads * QUAD_BYTES, 0);
        // SAFETY: the driver writes one address.
        let allocate = |driver: &Driver| unsafe { (driver.cuMemAlloc_v2)(&mut address, bytes) };
        self.call(&format!("allocate {bytes} bytes"), allocate)?;
        Ok(Box::new(Allocation { card: self, address, quads }))
    }

    fn program(&self, contents: Contents, _heap: &dyn Memory) -> Result<Arc<dyn Program>, Error> {
        let mut programs = locked(&self.programs);
        if let Some(program) = programs.get(&contents) {
            return Ok(program.clone());
        }
        let program = Arc::new(self.load(contents)?);
        programs.insert(contents, program.clone());
        Ok(program)
    }

    fn check_address(&self, name: &str, address: u64) -> Result<(), Error> {
        let (mut number, own): (c_int, _) = (-1, self.number);
        // SAFETY: this attribute is one integer. The driver only looks the address up.
        let status = self.status(|driver| unsafe {
            (driver.cuPointerGetAttribute)(
                from_mut(&mut number).cast(),
                driver::POINTER_DEVICE_ORDINAL,
                address,
            )
        });
        let place = match status {
            0 if number == own => return Ok(()),
            0 => format!("on cuda:{number}"),
            _ => format!("in no memory that CUDA knows ({})", self.driver.describe(status)),
        };
        Err(device_error(format!("{name} is {place}, but the rig is on cuda:{own}; move it there")))
    }

    fn is_capturing(&self, stream: usize) -> Result<bool, Error> {
        let mut state = 0;
        // SAFETY: the driver writes one integer, and the stream is the caller's word.
        self.call("use the stream", |driver| unsafe {
            (driver.cuStreamIsCapturing)(stream, &mut state)
        })?;
        Ok(state != 0)
    }
}

struct Allocation {
    card: &'static Card,
    address: u64,
    quads: usize,
}

impl Allocation {
    /// The address of these bytes, which must be its own.
    fn locate(&self, offset: usize, bytes: usize) -> u64 {
        assert!(offset + bytes <= self.quads * QUAD_BYTES, "a copy stays within its allocation");
        self.address + offset as u64
    }
}

impl Upload for Allocation {
    fn upload(&self, pieces: &[(usize, &[u32])]) -> Result<(), Error> {
        self.card.in_between(|| {
            pieces.iter().try_for_each(|&(word, words)| {
                let (target, bytes) =
                    (self.locate(4 * word, size_of_val(words)), size_of_val(words));
                // SAFETY: both sides have that many bytes, and the driver has read them when it returns.
                self.card.call("upload", |driver| unsafe {
                    (driver.cuMemcpyHtoD_v2)(target, words.as_ptr().cast(), bytes)
                })
            })
        })
    }
}

impl Memory for Allocation {
    fn address(&self) -> u64 {
        self.address
    }

    fn read(&self, quads: Range<usize>, read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        let mut bytes = vec![0u8; quads.len() * QUAD_BYTES];
        let (source, length) = (self.locate(quads.start * QUAD_BYTES, bytes.len()), bytes.len());
        // SAFETY: both sides have that many bytes, and the driver has written them when it returns.
        let copy = |driver: &Driver| unsafe {
            (driver.cuMemcpyDtoH_v2)(bytes.as_mut_ptr().cast(), source, length)
        };
        self.card.in_between(|| self.card.call("download", copy))?;
        read(&bytes);
        Ok(())
    }

    fn copy_from(
        &self,
        target: usize,
        older: &dyn Memory,
        quads: Range<usize>,
    ) -> Result<(), Error> {
        let bytes = quads.len() * QUAD_BYTES;
        let source = downcast::<Self>(older).locate(quads.start * QUAD_BYTES, bytes);
        let target = self.locate(target * QUAD_BYTES, bytes);
        // SAFETY: both sides have that many bytes.
        let copy = |driver: &Driver| unsafe { (driver.cuMemcpyDtoD_v2)(target, source, bytes) };
        self.card.in_between(|| self.card.call("copy", copy))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // A garbage collector may get here while a graph is captured, which a plain free would spoil.
        let mut mode = driver::RELAXED_CAPTURE;
        // SAFETY: the address is this allocation's, and the driver waits for the launches that use it.
        self.card.status(|driver| unsafe {
            (driver.cuThreadExchangeStreamCaptureMode)(&mut mode);
            (driver.cuMemFree_v2)(self.address);
            (driver.cuThreadExchangeStreamCaptureMode)(&mut mode)
        });
    }
}

struct Kernels {
    card: &'static Card,
    functions: [Handle; KERNEL_NAMES.len()],
}

impl Program for Kernels {
    fn launch(
        &self,
        kernel: Kernel,
        job: &Job,
        memories: [&dyn Memory; 3],
        threads: u32,
        stream: usize,
    ) -> Result<(), Error> {
        let [heap, own, _] = memories.map(Memory::address);
        let mut arguments: [*mut c_void; 3] = [
            from_ref(job).cast_mut().cast(),
            from_ref(&heap).cast_mut().cast(),
            from_ref(&own).cast_mut().cast(),
        ];
        let (function, blocks) = (self.functions[kernel as usize], threads.div_ceil(BLOCK_SIZE));
        // SAFETY: these are the kernel's three arguments, which the driver copies. The job's addresses are in our
        // own memory, or are those that `DeviceAddress::new` was promised.
        self.card.call("launch a kernel", |driver| unsafe {
            (driver.cuLaunchKernel)(
                function,
                blocks,
                1,
                1,
                BLOCK_SIZE,
                1,
                1,
                0,
                stream,
                arguments.as_mut_ptr(),
                null_mut(),
            )
        })
    }
}

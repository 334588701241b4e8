//! The flag that says where rays are traced.

use crate::console::warn;
use crate::failure::Failure;
use clap::ValueEnum;
use ridgecast::Device;

#[derive(clap::Args)]
pub struct DeviceFlag {
    /// Where rays are traced; gpu needs a build with the Cargo feature of that name
    #[arg(long, default_value = "cpu", ignore_case = true)]
    device: Name,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    Cpu,
    Gpu,
}

impl DeviceFlag {
    pub fn is_gpu(&self) -> bool {
        self.device == Name::Gpu
    }

    /// Refuses `--device gpu` together with `flag`, which only the CPU supports.
    pub fn refuse_gpu(&self, flag: &str) -> Result<(), Failure> {
        match self.device {
            Name::Cpu => Ok(()),
            Name::Gpu => {
                Err(Failure::wrong_call(format!("{flag} runs on the CPU only; drop --device gpu")))
            }
        }
    }

    pub fn open(&self) -> Result<Device, Failure> {
        let device = if self.is_gpu() { open_gpu()? } else { Device::CPU };
        if device.is_software() {
            let name = device.name();
            warn(format!("the adapter {name} is a software one, and slower than --device cpu"));
        }
        Ok(device)
    }
}

#[cfg(feature = "gpu")]
fn open_gpu() -> Result<Device, Failure> {
    Ok(ridgecast_gpu::open()?)
}

#[cfg(not(feature = "gpu"))]
fn open_gpu() -> Result<Device, Failure> {
    Err(Failure::other(
        "this build has no GPU support; install it again with cargo's --features gpu, or use --device cpu",
    ))
}

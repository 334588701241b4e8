//! `proof leaks [MILLIONS]` aims rays at seams, and `proof kernels [MILLIONS]` does so on a GPU. `proof drainage [SEEDS]`
//! routes water over continents, and `proof bits` prints a digest of every kind of result.

mod bits;
mod drainage;
#[cfg(feature = "gpu")]
mod kernels;
mod leaks;
mod seams;

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn main() -> Result<(), Failure> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let amount = || arguments.get(1).map_or(Ok(100), |text| text.parse::<usize>());
    match arguments.first().map(String::as_str) {
        Some("leaks") => leaks::run(amount()?),
        #[cfg(feature = "gpu")]
        Some("kernels") => kernels::run(amount()?),
        Some("drainage") => drainage::run(amount()? as u64),
        Some("bits") => bits::run(),
        _ => Err("use leaks [MILLIONS], kernels [MILLIONS] with the feature gpu, drainage [SEEDS] or bits".into()),
    }
}

//! `rig.*`: 4,096 robots' sensors from Python, against NumPy and MuJoCo. `python/rigs.py` runs the race.

use crate::Failure;
use crate::report::{Report, Unit};
use std::process::{Command, Stdio};

pub fn run(report: &mut Report) -> Result<(), Failure> {
    let cases: Vec<_> =
        ["rig.probes", "rig.cameras"].into_iter().filter(|id| report.wants(id)).collect();
    if cases.is_empty() {
        return Ok(());
    }
    for line in printed_by("rigs.py", &cases)?.lines() {
        let (id, scene, ours, peer_name, peer): (String, String, f64, String, f64) =
            serde_json::from_str(line)?;
        report.record(&id, &scene, Unit::Rate("M rays/s"), ours, (&peer_name, peer));
    }
    Ok(())
}

/// Runs one of the scripts in `python/` on these cases.
pub(super) fn printed_by(script: &str, cases: &[&str]) -> Result<String, Failure> {
    let python = std::env::var_os("BENCH_PYTHON").ok_or("start these cases through bench/run")?;
    let script = format!("{}/python/{script}", env!("CARGO_MANIFEST_DIR"));
    let output =
        Command::new(python).args(["-B", &script]).args(cases).stderr(Stdio::inherit()).output()?;
    output.status.success().then_some(()).ok_or("the Python side failed")?;
    Ok(String::from_utf8(output.stdout)?)
}

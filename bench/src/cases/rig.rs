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
    let python = std::env::var_os("BENCH_PYTHON").ok_or("start the rig cases through bench/run")?;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/python/rigs.py");
    let output = Command::new(python).arg(script).args(cases).stderr(Stdio::inherit()).output()?;
    output.status.success().then_some(()).ok_or("the Python side failed")?;
    for line in String::from_utf8(output.stdout)?.lines() {
        let (id, scene, ours, peer_name, peer): (String, String, f64, String, f64) =
            serde_json::from_str(line)?;
        report.record(&id, &scene, Unit::Rate("M rays/s"), ours, (&peer_name, peer));
    }
    Ok(())
}

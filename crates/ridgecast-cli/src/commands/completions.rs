//! `ridgecast completions`.

use crate::failure::Failure;
use crate::tables::write_table;
use clap_complete::Shell;

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:
  ridgecast completions bash > ~/.local/share/bash-completion/completions/ridgecast")]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut program: clap::Command) -> Result<(), Failure> {
        // Write to memory first, because the generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "ridgecast", &mut script);
        write_table(None, |out| out.write_all(&script))
    }
}

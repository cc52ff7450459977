//! Ends a program together with all that it has started.

use std::io;
use std::path::Path;
use std::process::Command;

/// The leader of a process group, which kills the group when its standard input closes.
///
/// Only this process holds that pipe, so the system closes it however this process ends, `kill -9` included.
#[cfg(unix)]
pub(super) struct Guard(std::process::Child);

#[cfg(unix)]
impl Guard {
    /// Puts `program` into a new group. The folder `scratch` is removed when the group ends.
    pub(super) fn over(program: &mut Command, scratch: &Path) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        const SCRIPT: &str = r#"trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0"#;
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", SCRIPT, "evocrowd-guard"]).arg(scratch).process_group(0);
        let leader = leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        program.process_group(leader.id().cast_signed());
        Ok(Self(leader))
    }

    /// Ends the group now.
    pub(super) fn end(&mut self) {
        // `wait` closes the pipe first.
        self.0.wait().ok();
    }
}

#[cfg(unix)]
impl Drop for Guard {
    fn drop(&mut self) {
        self.end();
    }
}

/// Without process groups, only the program itself is ended.
#[cfg(not(unix))]
pub(super) struct Guard;

#[cfg(not(unix))]
impl Guard {
    pub(super) fn over(_: &mut Command, _: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn end(&mut self) {}
}

/// Whether a program was asked to end from outside, as a scheduler asks every process of a job.
pub(super) fn was_told_to_end(status: std::process::ExitStatus) -> bool {
    const SIGINT_AND_SIGTERM: [i32; 2] = [2, 15];
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    // A shell reports its child's signal as 128 more.
    signal.or(status.code().map(|code| code - 128)).is_some_and(|signal| SIGINT_AND_SIGTERM.contains(&signal))
}

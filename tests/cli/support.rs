use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// An empty folder in which commands run.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evocrowd"));
        command.args(args).current_dir(self.0.path());
        command
    }

    fn exits(&self, args: &[&str], status: i32) -> Output {
        let output = self.command(args).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{args:?}\n{}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// Standard output of a command that must succeed.
    pub fn ok(&self, args: &[&str]) -> String {
        String::from_utf8(self.exits(args, 0).stdout).unwrap()
    }

    /// The answer of a command that must succeed, under `--json`.
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }

    /// Standard error of a command that must end with `status`.
    pub fn stderr(&self, args: &[&str], status: i32) -> String {
        String::from_utf8(self.exits(args, status).stderr).unwrap()
    }

    /// Checks that a command is refused as bad input, with all of `words` in its message.
    pub fn refused(&self, args: &[&str], words: &[&str]) {
        let message = self.stderr(args, 2);
        for word in words {
            assert!(message.contains(word), "no {word:?} in: {message}");
        }
    }
}

/// A file of the repository.
pub fn repository(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name).to_str().unwrap().to_owned()
}

/// A real recording, for `#[ignore]`d tests.
pub fn recording(name: &str) -> String {
    let folder = std::env::var("EVOCROWD_DATA").expect("set EVOCROWD_DATA to the folder of recordings");
    Path::new(&repository(&folder)).join(name).to_str().unwrap().to_owned()
}

//! Completions and manual pages.

use crate::support::Sandbox;

#[test]
fn every_shell_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.ok(&["completions", shell]);
        assert!(script.contains("simulate") && script.contains("runs-per-task"), "{shell}");
    }
    sandbox.refused(&["completions", "csh"], &["bash"]);
}

#[test]
fn every_command_has_a_manual_page() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok(&["man"]).contains(".TH evocrowd 1"));
    sandbox.ok(&["man", "--out", "man1"]);
    assert!(sandbox.read("man1/evocrowd.1").contains(r"evocrowd\-submit(1)"));
    assert!(sandbox.read("man1/evocrowd-submit.1").contains(r"\-\-dry\-run"));
}

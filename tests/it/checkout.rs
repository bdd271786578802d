//! Which files are the code: git's own rules decide, whatever a file is called.

use crate::sandbox::Sandbox;

#[cfg(target_os = "linux")]
#[test]
fn files_whose_names_are_not_utf8_stay_apart() {
    let project = Sandbox::playing("ulysses");
    let [first, second] = [r"$(printf 'caf\350.py')", r"$(printf 'caf\351.py')"];
    project.script("../tool", &format!("touch {first} {second}"));
    project.bash("../tool");
    assert_eq!(project.breaches(), ["caf\u{fffd}E8.py", "caf\u{fffd}E9.py"]);
    project.sh(&format!("rm {first}")).ok();
    assert_eq!(project.breaches(), ["caf\u{fffd}E9.py"]);
    project.sh(&format!("rm {second}")).ok();
    assert_eq!(project.breaches(), [""; 0]);
}

//! Plays a shell or an agent, by the name that it is run under. It runs the jobs that it is sent, and
//! ends when the rig hangs up.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::Command;

use dotbar_rig::{Job, Outcome, SOCKET_VARIABLE};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rig = UnixStream::connect(std::env::var(SOCKET_VARIABLE)?)?;
    if std::env::args().any(|word| word == "--lead") {
        rustix::process::setsid()?;
        rustix::process::ioctl_tiocsctty(std::io::stdin())?;
    }
    let tty = rustix::termios::ttyname(std::io::stdin(), Vec::new()).unwrap_or_default();
    writeln!(rig, "{} {}", std::process::id(), tty.to_string_lossy().trim_start_matches("/dev/"))?;
    for line in BufReader::new(rig.try_clone()?).lines() {
        let job: Job = serde_json::from_str(&line?)?;
        let mut command = job.command(|program| Command::new(program));
        let outcome = if job.background {
            let mut child = command.spawn()?;
            let stdout = child.id().to_string();
            std::thread::spawn(move || child.wait());
            Outcome { stdout, ..Outcome::default() }
        } else {
            job.finish(command)
        };
        writeln!(rig, "{}", serde_json::to_string(&outcome)?)?;
    }
    Ok(())
}

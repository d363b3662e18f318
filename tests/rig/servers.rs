//! Real tinyproxy, microsocks and sshd on loopback.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpStream, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Job, Sandbox, Started, find_program, wait_until};

/// A TCP port on which nothing listens, and which no other test takes while this lives.
pub struct Port {
    pub number: u16,
    /// The UDP port of the same number is the lock, across threads and processes.
    _claim: UdpSocket,
}

impl Port {
    pub fn claim() -> Self {
        // The kernel hands out only higher ports, so no connection or `bind(0)` gets this one first.
        let free = (20_000..30_000).find_map(|number| {
            let claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            is_unbound(number).then_some(Self { number, _claim: claim })
        });
        free.expect("no free port")
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.number)
    }
}

/// Binds without listening, so a copy that leaks into another test's fork stands in no server's way.
fn is_unbound(port: u16) -> bool {
    use rustix::net::{AddressFamily, SocketType, bind, socket};
    let socket = socket(AddressFamily::INET, SocketType::STREAM, None).unwrap();
    rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC).unwrap();
    rustix::net::sockopt::set_socket_reuseaddr(&socket, true).unwrap();
    bind(&socket, &std::net::SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)).is_ok()
}

/// The server ends when this is dropped.
pub struct Server {
    pub port: u16,
    log: PathBuf,
    _process: Started,
    _claim: Port,
}

impl Server {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }
}

pub struct Sshd {
    pub server: Server,
    /// With this file, `ssh -F` logs in as the test's own user, by key, to the host `box`.
    pub client_config: PathBuf,
    /// `ssh` needs these in its environment to know that user.
    pub variables: Vec<(&'static str, String)>,
}

impl Sshd {
    pub fn ssh(&self, arguments: &[&str]) -> Job {
        let job = Job::new(&[&["ssh", "-F", self.client_config.to_str().unwrap()], arguments].concat());
        self.variables.iter().fold(job, |job, (name, value)| job.with(name, value))
    }
}

impl Sandbox {
    /// Starts a server, and waits until it listens on the claimed port.
    pub fn serve(&self, claim: Port, command: &mut Command) -> Server {
        let (port, log) = (claim.number, self.unique("log"));
        let file = File::create(&log).unwrap();
        let mut process = self.spawn(command.stdout(file.try_clone().unwrap()).stderr(file));
        wait_until("the server to listen", || {
            assert!(process.0.try_wait().unwrap().is_none(), "{command:?} ended: {:?}", fs::read_to_string(&log));
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
        });
        Server { port, log, _process: process, _claim: claim }
    }

    /// `settings` are lines of its config, such as `BasicAuth me secret`.
    pub fn tinyproxy(&self, settings: &str) -> Server {
        let port = Port::claim();
        let config = format!("Listen 127.0.0.1\nPort {}\nMaxClients 50\nTimeout 60\n{settings}\n", port.number);
        let config = self.write(self.unique("tinyproxy"), config);
        self.serve(port, self.command(find_program("tinyproxy")).args(["-d", "-c"]).arg(config))
    }

    pub fn microsocks(&self, user: &str, password: &str) -> Server {
        let port = Port::claim();
        let arguments = ["-i", "127.0.0.1", "-p", &port.number.to_string(), "-u", user, "-P", password];
        self.serve(port, self.command(find_program("microsocks")).args(arguments))
    }

    /// Starts an sshd whose sessions have this sandbox's variables.
    pub fn sshd(&self) -> Sshd {
        let (folder, port) = (self.unique("sshd"), Port::claim());
        fs::create_dir(&folder).unwrap();
        let [host_key, key] = ["host_key", "key"].map(|name| {
            let key = folder.join(name).display().to_string();
            self.run(Job::new(&["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", &key])).ok();
            key
        });
        let environment: Vec<_> = self.variables.iter().map(|(name, value)| format!("\"{name}={value}\"")).collect();
        let config = format!(
            "ListenAddress 127.0.0.1:{}\nHostKey {host_key}\nAuthorizedKeysFile {key}.pub\nPidFile none\n\
             AuthenticationMethods publickey\nStrictModes no\nUsePAM no\nPermitUserRC no\nPrintMotd no\n\
             PrintLastLog no\nSetEnv {}\n",
            port.number,
            environment.join(" ")
        );
        let known = self.write(folder.join("known_hosts"), format!("box {}", self.read(format!("{host_key}.pub"))));
        let client = format!(
            "HostName 127.0.0.1\nPort {}\nHostKeyAlias box\nUserKnownHostsFile {}\nIdentityFile {key}\n\
             IdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n",
            port.number,
            known.display()
        );
        if rustix::process::getuid().is_root() {
            // As root, sshd wants the folder that its service would have made.
            fs::create_dir_all("/run/sshd").ok();
        }
        let variables = self.own_account(&folder);
        let mut command = self.command("/usr/sbin/sshd");
        command.args(["-D", "-e", "-f"]).arg(self.write(folder.join("sshd_config"), config)).envs(variables.clone());
        let client_config = self.write(folder.join("ssh_config"), client);
        Sshd { server: self.serve(port, &mut command), client_config, variables }
    }

    /// A uid that is mapped into a namespace may have no account, or somebody else's. Libnss-wrapper gives it one.
    fn own_account(&self, folder: &Path) -> Vec<(&'static str, String)> {
        let library = PathBuf::from(format!("/usr/lib/{}-linux-gnu/libnss_wrapper.so", std::env::consts::ARCH));
        if !library.exists() {
            return Vec::new();
        }
        let (uid, gid) = (rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw());
        let users =
            format!("tester:*:{uid}:{gid}::{}:/bin/sh\nsshd:*:65534:65534::/:/bin/false\n", self.home.display());
        let files = [
            ("LD_PRELOAD", library),
            ("NSS_WRAPPER_PASSWD", self.write(folder.join("passwd"), users)),
            ("NSS_WRAPPER_GROUP", self.write(folder.join("group"), format!("tester:*:{gid}:\n"))),
        ];
        files.map(|(name, path)| (name, path.display().to_string())).into()
    }
}

//! A small HTTP server, and TLS in front of any port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use dotbar_rig::servers::Port;
use dotbar_rig::{Job, Sandbox, Started, find_program, wait_until};

pub struct Mock {
    /// Host and port.
    pub place: String,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// `answer` gets a request's head and body, and gives a status with any headers after it, and a body.
    pub fn start(answer: impl Fn(&str, &str) -> (String, String) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { place: listener.local_addr().unwrap().to_string(), heard: Arc::default() };
        let (heard, answer) = (mock.heard.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (heard, answer) = (heard.clone(), answer.clone());
                std::thread::spawn(move || {
                    let (head, body) = read_request(&stream)?;
                    heard.lock().unwrap().push(format!("{head}{body}"));
                    let (status, body) = answer(&head, &body);
                    let length = body.len();
                    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}")
                        .ok()
                });
            }
        });
        mock
    }

    pub fn saying(status: &'static str, body: &'static str) -> Self {
        Self::start(move |_, _| (status.to_owned(), body.to_owned()))
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1/models", self.place)
    }

    pub fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> Option<(String, String)> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|&count| count > 0)?;
    }
    let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
    Some((head, body))
}

/// Returns the port that speaks TLS for `place`. Its certificate is `~/cert.pem`.
pub fn behind_tls(sandbox: &Sandbox, place: &str) -> (Started, Port) {
    const MAKE: &str = "cd; [ -f cert.pem ] || openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem \
        -out cert.pem -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1";
    const RELAY: &str = "const [, port, place] = process.argv, read = require('fs').readFileSync;
        require('tls').createServer({key: read('key.pem'), cert: read('cert.pem')}, outer => {
            const inner = require('net').connect(place.split(':')[1], '127.0.0.1');
            outer.on('error', () => {}).pipe(inner.on('error', () => {})).pipe(outer);
        }).listen(port, '127.0.0.1')";
    sandbox.run(Job::shell(MAKE)).ok();
    let (port, mut node) = (Port::claim(), sandbox.command(find_program("node")));
    let relay = sandbox.spawn(node.args(["-e", RELAY, &port.number.to_string(), place]).current_dir(&sandbox.home));
    wait_until("the TLS relay", || TcpStream::connect(("127.0.0.1", port.number)).is_ok());
    (relay, port)
}

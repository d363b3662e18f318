//! One request, from its first byte to its reply.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use dotbar_engine::process::ProcessId;
use dotbar_engine::status::Stamp;
use dotbar_engine::{agents, clock};
use parking_lot::{Mutex, MutexGuard};
use subtle::ConstantTimeEq;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

use super::crowd::{Crowd, Door, Place};
use super::http::{BODY_LIMIT, DECLARE_PATH, EVENT_PATH, HEALTH_PATH, Head, Reply};
use super::job::{Failure, Job, Task, no_tab};
use super::lane::Lane;
use super::site::Site;
use super::{Parser, secrets};
use crate::envelope::{self, Reach};

/// For a request to arrive, and again for its tab to take it.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const FAREWELL: Duration = Duration::from_millis(250);
const DISCARD_LIMIT: u64 = 1 << 20;

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for T {}

pub struct Reception {
    site: Site,
    parser: Parser,
    crowd: Crowd,
    lanes: Mutex<BTreeMap<ProcessId, Lane>>,
}

struct Call {
    door: Door,
    place: Place,
    at: Stamp,
    port: Option<u16>,
}

impl Reception {
    pub fn new(site: Site, parser: Parser) -> Arc<Self> {
        Arc::new(Self { site, parser, crowd: Crowd::default(), lanes: Mutex::default() })
    }

    fn lanes(&self) -> MutexGuard<'_, BTreeMap<ProcessId, Lane>> {
        self.lanes.lock()
    }

    pub fn forget_ended(&self) {
        self.lanes().retain(|wrap, _| wrap.alive().is_some());
    }

    /// `port` is the one being served.
    pub fn take(self: &Arc<Self>, mut stream: impl Stream, door: Door, port: Option<u16>) {
        let (reception, (place, displaced)) = (self.clone(), self.crowd.admit(door));
        let call = Call { door, place, at: clock::now(), port };
        tokio::spawn(async move {
            let converse = async {
                let reply = reception.answer(&mut stream, &call).await.unwrap_or_else(|refusal| refusal);
                timeout(FAREWELL, send(&mut stream, &reply)).await.ok();
            };
            tokio::select! {
                biased;
                () = converse => {}
                _ = displaced => {}
            }
        });
    }

    async fn answer(&self, stream: &mut impl Stream, call: &Call) -> Result<Reply, Reply> {
        let too_slow = |_| Reply::refusal(408, "the request took over two seconds to arrive");
        let healthy = Reply { port: call.port, ..Reply::DONE };
        let Some((wrap, job)) = timeout(TIME_LIMIT, self.receive(stream, call)).await.map_err(too_slow)?? else {
            return Ok(healthy);
        };
        let replied = self.lanes().entry(wrap).or_insert_with(|| Lane::new(wrap)).submit(job);
        let busy = |_| Reply::refusal(503, "the tab is busy; this will show once it is free");
        timeout(TIME_LIMIT, replied).await.map_err(busy)?.map_err(|lost| Failure::of_host(lost).reply)
    }

    /// `None` for a health check that brings no envelope.
    async fn receive(&self, stream: &mut impl Stream, call: &Call) -> Result<Option<(ProcessId, Job)>, Reply> {
        let mut bytes = Vec::new();
        let head = loop {
            read_more(stream, &mut bytes).await?;
            if let Some(head) = Head::parse(&bytes)? {
                break head;
            }
        };
        let token = secrets::hex(&secrets::read(&self.site.token()).map_err(|_| no_secret())?);
        if !bool::from(token.as_bytes().ct_eq(head.token.as_bytes())) {
            return Err(Reply::refusal(
                401,
                "the token is wrong or missing; start the session again with `status wrap`",
            ));
        }
        let task = self.task(&head)?;
        let length = match task {
            Task::Check if head.envelope.is_none() => return Ok(None),
            Task::Check => 0,
            _ => head.length.ok_or_else(|| Reply::refusal(411, "give the body's Content-Length"))?,
        };
        let wrap = self.sender(&head, call.door)?;
        call.place.belongs_to(wrap);
        if length > BODY_LIMIT {
            return Err(Reply::refusal(413, "the body is over the limit of 64 KiB; trim it"));
        }
        let mut body = bytes.split_off(head.size);
        if head.expects_continue && body.len() < length {
            stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n").await.ok();
        }
        while body.len() < length {
            read_more(stream, &mut body).await?;
        }
        body.truncate(length);
        Ok(Some((wrap, Job { task, body, at: call.at })))
    }

    fn task(&self, head: &Head) -> Result<Task, Reply> {
        match (head.method.as_str(), head.path.as_str()) {
            ("GET", HEALTH_PATH) => Ok(Task::Check),
            ("POST", DECLARE_PATH) => Ok(Task::Declare(self.parser)),
            ("POST", EVENT_PATH) => agents::named(head.agent.as_deref().unwrap_or("claude"))
                .map(Task::Event)
                .ok_or_else(|| Reply::refusal(400, "the host knows no such agent; upgrade Dotbar there")),
            (_, HEALTH_PATH) => Err(Reply::refusal(405, "use GET")),
            (_, DECLARE_PATH | EVENT_PATH) => Err(Reply::refusal(405, "use POST")),
            _ => Err(Reply::refusal(404, "there is no such path")),
        }
    }

    fn sender(&self, head: &Head, door: Door) -> Result<ProcessId, Reply> {
        let key = secrets::read(&self.site.key()).map_err(|_| no_secret())?;
        let refuse = |why| Err(Reply::refusal(400, why));
        match head.envelope.as_ref().and_then(|envelope| envelope::open(&key, envelope)) {
            None => refuse("the envelope is missing or does not open; start the session again with `status wrap`"),
            Some((_, Reach::SocketOnly)) if door == Door::Port => refuse("this envelope is good only on the socket"),
            Some((wrap, _)) => wrap.alive().map(|_| wrap).ok_or_else(no_tab),
        }
    }
}

fn no_secret() -> Reply {
    Reply::refusal(503, "the broker's key or token is missing or unsafe; `status wrap` on the host makes a new one")
}

async fn read_more(stream: &mut impl Stream, bytes: &mut Vec<u8>) -> Result<(), Reply> {
    bytes.reserve(4096);
    match stream.read_buf(bytes).await {
        Ok(1..) => Ok(()),
        _ => Err(Reply::refusal(400, "the request ended early")),
    }
}

async fn send(stream: &mut impl Stream, reply: &Reply) -> std::io::Result<u64> {
    stream.write_all(reply.to_wire().as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with input unread would reset the connection, and the caller would lose the reply.
    tokio::io::copy(&mut stream.take(DISCARD_LIMIT), &mut tokio::io::sink()).await
}

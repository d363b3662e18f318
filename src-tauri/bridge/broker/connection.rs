//! One request, from its first byte to its reply.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use dotbar_engine::process::ProcessId;
use dotbar_engine::status::Stamp;
use dotbar_engine::{agents, clock};
use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

use super::DeclarationParser;
use super::limit::{ConnectionLimit, Slot, Transport};
use super::queue::SessionQueue;
use super::request::{TabRequest, Task, host_failed, no_tab, read_pane};
use crate::asylum::{DEFAULT_AGENT, EVENT_PATH};
use crate::envelope::{self, Reach};
use crate::http::{BODY_LIMIT, DECLARE_PATH, HEALTH_PATH, Head, LEFT_PATH, Reply, SESSIONS_PATH, WRAP_AGAIN};
use crate::paths::BrokerPaths;
use crate::secrets;

/// A request has this long to arrive, and its tab has as long again to take it.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const REPLY_TIME: Duration = Duration::from_millis(250);
const DISCARD_LIMIT: u64 = 1 << 20;

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for T {}

pub struct Handler {
    paths: BrokerPaths,
    parser: DeclarationParser,
    limit: ConnectionLimit,
    queues: Mutex<BTreeMap<ProcessId, SessionQueue>>,
}

struct Connection {
    transport: Transport,
    slot: Slot,
    at: Stamp,
    port: Option<u16>,
}

impl Handler {
    pub fn new(paths: BrokerPaths, parser: DeclarationParser) -> Arc<Self> {
        Arc::new(Self { paths, parser, limit: ConnectionLimit::default(), queues: Mutex::default() })
    }

    pub fn forget_ended(&self) {
        self.queues.lock().retain(|wrap, _| wrap.alive().is_some());
    }

    /// Answers the connection on a task of its own. `port` is the one being served.
    pub fn take(self: &Arc<Self>, mut stream: impl Stream, transport: Transport, port: Option<u16>) {
        let (handler, (slot, displaced)) = (self.clone(), self.limit.admit(transport));
        let connection = Connection { transport, slot, at: clock::now(), port };
        tokio::spawn(async move {
            let converse = async {
                let reply = handler.answer(&mut stream, &connection).await.unwrap_or_else(|refusal| refusal);
                timeout(REPLY_TIME, send(&mut stream, &reply)).await.ok();
            };
            tokio::select! {
                biased;
                () = converse => {}
                _ = displaced => {}
            }
        });
    }

    async fn answer(&self, stream: &mut impl Stream, connection: &Connection) -> Result<Reply, Reply> {
        let too_slow = |_| Reply::refusal(408, "the request took over two seconds to arrive");
        let healthy = Reply { port: connection.port, ..Reply::DONE };
        let Some((wrap, request)) = timeout(TIME_LIMIT, self.receive(stream, connection)).await.map_err(too_slow)??
        else {
            return Ok(healthy);
        };
        let replied = self.queues.lock().entry(wrap).or_insert_with(|| SessionQueue::new(wrap)).submit(request);
        let busy = |_| Reply::refusal(503, "the tab is busy; this will show once it is free");
        timeout(TIME_LIMIT, replied).await.map_err(busy)?.map_err(|_| host_failed())
    }

    /// Reads and checks a request. Returns `None` for a health check that brings no envelope.
    async fn receive(
        &self,
        stream: &mut impl Stream,
        connection: &Connection,
    ) -> Result<Option<(ProcessId, TabRequest)>, Reply> {
        let mut bytes = Vec::new();
        let head = loop {
            read_more(stream, &mut bytes).await?;
            if let Some(head) = Head::parse(&bytes)? {
                break head;
            }
        };
        let token = hex::encode(secrets::read(&self.paths.token).map_err(|_| no_secret())?);
        let own_token = secrets::token_for(&token, head.envelope.as_deref().unwrap_or_default());
        if ![token, own_token].iter().any(|good| good.as_bytes().ct_eq(head.token.as_bytes()).into()) {
            return Err(Reply::refusal(401, &format!("the token is wrong or missing; {WRAP_AGAIN}")));
        }
        let task = self.task(&head)?;
        let length = match task {
            Task::Check if head.envelope.is_none() => return Ok(None),
            Task::Check => 0,
            _ => head.length.ok_or_else(|| Reply::refusal(411, "give the body's Content-Length"))?,
        };
        let wrap = self.sender(&head, connection.transport)?;
        connection.slot.belongs_to(wrap);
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
        Ok(Some((wrap, TabRequest { task, pane: head.pane.as_deref().and_then(read_pane), body, at: connection.at })))
    }

    fn task(&self, head: &Head) -> Result<Task, Reply> {
        match (head.method.as_str(), head.path.as_str()) {
            ("GET", HEALTH_PATH) => Ok(Task::Check),
            ("POST", DECLARE_PATH) => Ok(Task::Declare(self.parser)),
            ("POST", SESSIONS_PATH) => Ok(Task::Sessions),
            ("POST", LEFT_PATH) => Ok(Task::Left),
            ("POST", EVENT_PATH) => agents::named(head.agent.as_deref().unwrap_or(DEFAULT_AGENT))
                .map(Task::Event)
                .ok_or_else(|| Reply::refusal(400, "the host knows no such agent; upgrade Dotbar there")),
            (_, HEALTH_PATH) => Err(Reply::refusal(405, "use GET")),
            (_, DECLARE_PATH | EVENT_PATH | SESSIONS_PATH | LEFT_PATH) => Err(Reply::refusal(405, "use POST")),
            _ => Err(Reply::refusal(404, "there is no such path")),
        }
    }

    fn sender(&self, head: &Head, transport: Transport) -> Result<ProcessId, Reply> {
        let key = secrets::read(&self.paths.key).map_err(|_| no_secret())?;
        let refuse = |why: &str| Err(Reply::refusal(400, why));
        match head.envelope.as_ref().and_then(|envelope| envelope::open(&key, envelope)) {
            None => refuse(&format!("the envelope is missing or does not open; {WRAP_AGAIN}")),
            Some((_, Reach::SocketOnly)) if transport == Transport::Port => {
                refuse("this envelope is good only on the socket")
            }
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

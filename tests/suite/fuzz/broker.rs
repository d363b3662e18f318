//! Requests to the real broker that a `status wrap` has started.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use dotbar_bridge::route;

use super::*;

#[test]
fn a_request_is_taken_or_refused_in_one_line() {
    let timelines: Vec<_> = agents::ALL.iter().map(|agent| (agent.name(), timelines(agent.name()).concat())).collect();
    let mut mutator = Mutator::new(timelines.iter().flat_map(|(_, payloads)| payloads));
    let orders =
        json!([["set", "purple", "TK-1 gated", "--stopped"], ["clear"], ["ticket", "12"], ["set-variant", "waiting"]]);
    // A broker for each round, which stays under the limit on a burst.
    for _ in 0..cases().div_ceil(512) {
        let sandbox = crate::iterm();
        let tab = sandbox.tab();
        let far = crate::releases::wrapped_shell(&sandbox, &tab);
        let [socket, token, envelope] = [route::SOCKET, route::TOKEN, route::SESSION]
            .map(|name| far.run(dotbar_rig::Job::new(&["printenv", name])).ok().trim().to_owned());
        let mut taken = 0;
        for _ in 0..150 {
            let (agent, payloads) = mutator.pick(&timelines);
            let (payload, order) = (mutator.pick(payloads), mutator.pick(orders.as_array().unwrap()));
            let (path, body) = if mutator.below(3) == 0 {
                let words = mutator.value(order).as_array().cloned().unwrap_or_default();
                ("/declare", words.iter().flat_map(Value::as_str).collect::<Vec<_>>().join("\n").into_bytes())
            } else {
                ("/iterm-status", mutator.json(payload))
            };
            let head = format!(
                "POST {path} HTTP/1.1\r\nAuthorization: Bearer {token}\r\nX-Asylum-Session: {envelope}\r\n\
                X-Dotbar-Agent: {agent}\r\nContent-Length: {}\r\n\r\n",
                body.len()
            );
            let request = [if mutator.below(4) == 0 { mutator.bytes(head.into()) } else { head.into() }, body].concat();
            let (_trying, mut stream) = (Trying(&request), UnixStream::connect(&socket).unwrap());
            let mut reply = String::new();
            stream.write_all(&request).and_then(|()| stream.shutdown(Shutdown::Write)).ok();
            stream.read_to_string(&mut reply).unwrap();
            let (code, why) = (&reply[9..12], reply.split_once("\r\n\r\n").unwrap().1);
            assert!(code != "500" && why.lines().count() == usize::from(code != "204"), "{reply}");
            assert_printable(why.trim_end());
            taken += usize::from(code == "204");
            tab.read();
        }
        assert!(taken > 30, "only {taken} were taken");
        // The last payload may have ended the session.
        far.run(dotbar_rig::Job::status(&["hook", "claude"]).stdin(dotbar_rig::events::start())).silent();
        assert_printable(&crate::fields(&sandbox.scan()[0], "label ticket"));
    }
}

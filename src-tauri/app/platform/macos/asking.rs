//! Asks macOS and its apps from within this process.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use dotbar_engine::terminals::macos::{Asker, SCRIPT_TIMEOUT, ScriptFailure};
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::AnyObject;
use objc2::{AnyThread, msg_send};
use objc2_app_kit::NSWorkspace;
use objc2_foundation::{NSAppleEventDescriptor, NSAppleScript, NSDictionary, NSNumber, NSString, ns_string};

struct Job {
    source: &'static str,
    argument: String,
    asked_at: Instant,
    answer: Sender<Result<String, ScriptFailure>>,
}

/// Scripts run in turn on one thread. It is not the main one, since a script may wait a minute for the user's consent.
static JOBS: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel::<Job>();
    std::thread::spawn(move || {
        // A script is compiled when it first runs, and stays so.
        let mut scripts = BTreeMap::new();
        // A jump that the user has given up on must not happen later.
        for job in jobs.into_iter().filter(|job| job.asked_at.elapsed() < SCRIPT_TIMEOUT) {
            autoreleasepool(|_| {
                let make = || NSAppleScript::initWithSource(NSAppleScript::alloc(), &NSString::from_str(job.source));
                let outcome = match scripts.entry(job.source).or_insert_with(make) {
                    Some(script) => execute(script, &job.argument),
                    None => Err(ScriptFailure { number: None, message: "AppleScript did not start".to_owned() }),
                };
                job.answer.send(outcome).ok();
            });
        }
    });
    sender
});

/// This event calls a script's run handler, as `osascript` does.
fn run_event(argument: &str) -> Retained<NSAppleEventDescriptor> {
    let [class, id, direct_object] = [*b"aevt", *b"oapp", *b"----"].map(u32::from_be_bytes);
    let own = NSAppleEventDescriptor::currentProcessDescriptor();
    let event = NSAppleEventDescriptor::appleEventWithEventClass_eventID_targetDescriptor_returnID_transactionID(
        class,
        id,
        Some(&own),
        -1,
        0,
    );
    let arguments = NSAppleEventDescriptor::listDescriptor();
    arguments.insertDescriptor_atIndex(&NSAppleEventDescriptor::descriptorWithString(&NSString::from_str(argument)), 1);
    event.setParamDescriptor_forKeyword(&arguments, direct_object);
    event
}

#[allow(unsafe_code)]
fn execute(script: &NSAppleScript, argument: &str) -> Result<String, ScriptFailure> {
    let (event, mut error) = (run_event(argument), None::<Retained<NSDictionary<NSString, AnyObject>>>);
    // SAFETY: The types are the method's own. The crate's binding would panic at the nil that tells of a failure.
    let result: Option<Retained<NSAppleEventDescriptor>> =
        unsafe { msg_send![script, executeAppleEvent: &*event, error: Some(&mut error)] };
    if let Some(result) = result {
        // `missing value` comes as the name of a type.
        let text = result.stringValue().filter(|_| result.descriptorType() != u32::from_be_bytes(*b"type"));
        return Ok(text.map(|text| text.to_string()).unwrap_or_default());
    }
    let field = |name| error.as_ref()?.objectForKey(name);
    let number = field(ns_string!("NSAppleScriptErrorNumber")).and_then(|it| it.downcast::<NSNumber>().ok());
    let message = field(ns_string!("NSAppleScriptErrorMessage")).and_then(|it| it.downcast::<NSString>().ok());
    Err(ScriptFailure {
        number: number.map(|number| number.as_i32()),
        message: message.map(|message| message.to_string()).unwrap_or_default(),
    })
}

pub struct InProcess;

impl Asker for InProcess {
    fn front_app(&self) -> Option<String> {
        autoreleasepool(|_| {
            Some(NSWorkspace::sharedWorkspace().frontmostApplication()?.bundleIdentifier()?.to_string())
        })
    }

    fn run(&self, source: &'static str, argument: &str) -> Result<String, ScriptFailure> {
        let (answer, outcome) = mpsc::channel();
        JOBS.send(Job { source, argument: argument.to_owned(), asked_at: Instant::now(), answer }).ok();
        outcome.recv_timeout(SCRIPT_TIMEOUT).unwrap_or_else(|_| Err(ScriptFailure::timed_out()))
    }
}

//! Notifications through the system's centre. Tauri's plugin cannot withdraw one here, and keeps a thread for each.

// Defining an Objective-C class is unsafe in each of its parts.
#![allow(unsafe_code)]

use anyhow::{Result, ensure};
use block2::{DynBlock, RcBlock};
use dotbar_engine::attention::Notice;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{Bool, ProtocolObject};
use objc2::{AnyThread, DefinedClass, define_class, msg_send};
use objc2_foundation::{NSArray, NSBundle, NSError, NSObject, NSObjectProtocol, NSString};
use objc2_user_notifications::{
    UNAuthorizationOptions, UNMutableNotificationContent, UNNotification, UNNotificationPresentationOptions,
    UNNotificationRequest, UNNotificationResponse, UNNotificationSound, UNUserNotificationCenter,
    UNUserNotificationCenterDelegate,
};
use tauri::AppHandle;

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[name = "DotbarNotificationDelegate"]
    #[ivars = (AppHandle, fn(&AppHandle, i32))]
    struct Delegate;

    // SAFETY: NSObject conforms already.
    unsafe impl NSObjectProtocol for Delegate {}

    // SAFETY: Each method has the signature that the protocol gives it.
    unsafe impl UNUserNotificationCenterDelegate for Delegate {
        /// Without this, nothing shows while Dotbar is the active app.
        #[unsafe(method(userNotificationCenter:willPresentNotification:withCompletionHandler:))]
        fn will_present(
            &self,
            _center: &UNUserNotificationCenter,
            _notification: &UNNotification,
            done: &DynBlock<dyn Fn(UNNotificationPresentationOptions)>,
        ) {
            type Options = UNNotificationPresentationOptions;
            done.call((Options::Banner | Options::List | Options::Sound,));
        }

        /// Only a click comes here, since we name no category that asks to hear of a dismissal.
        #[unsafe(method(userNotificationCenter:didReceiveNotificationResponse:withCompletionHandler:))]
        fn did_receive(&self, _center: &UNUserNotificationCenter, response: &UNNotificationResponse, done: &DynBlock<dyn Fn()>) {
            let (app, on_click) = self.ivars();
            on_click(app, response.notification().request().identifier().to_string().parse().unwrap_or_default());
            done.call(());
        }
    }
);

/// Asking for the centre throws in a program that is in no bundle, as under `cargo run`.
pub(super) fn center() -> Result<Retained<UNUserNotificationCenter>> {
    ensure!(NSBundle::mainBundle().bundlePath().to_string().ends_with(".app"), "notifications need the app's bundle");
    Ok(UNUserNotificationCenter::currentNotificationCenter())
}

pub fn start(app: &AppHandle, on_click: fn(&AppHandle, i32)) -> Result<()> {
    let center = center()?;
    // SAFETY: This is NSObject's `init`, on an instance whose fields are set.
    let delegate: Retained<Delegate> =
        unsafe { msg_send![super(Delegate::alloc().set_ivars((app.clone(), on_click))), init] };
    center.setDelegate(Some(ProtocolObject::from_ref(&*delegate)));
    // The centre does not keep its delegate alive.
    std::mem::forget(delegate);
    // Nothing would withdraw those of an earlier run.
    center.removeAllDeliveredNotifications();
    Ok(())
}

/// macOS asks the user at the first one, and answers at once ever after.
pub fn show(_app: &AppHandle, id: i32, notice: &Notice, has_sound: bool) -> Result<()> {
    autoreleasepool(|_| {
        let (center, content) = (center()?, UNMutableNotificationContent::new());
        content.setTitle(&NSString::from_str(&notice.title));
        content.setBody(&NSString::from_str(&notice.body));
        content.setSound(has_sound.then(UNNotificationSound::defaultSound).as_deref());
        let request = UNNotificationRequest::requestWithIdentifier_content_trigger(
            &NSString::from_str(&id.to_string()),
            &content,
            None,
        );
        let add = RcBlock::new(move |is_allowed: Bool, _: *mut NSError| {
            if is_allowed.as_bool() {
                UNUserNotificationCenter::currentNotificationCenter()
                    .addNotificationRequest_withCompletionHandler(&request, None);
            }
        });
        center.requestAuthorizationWithOptions_completionHandler(
            UNAuthorizationOptions::Alert | UNAuthorizationOptions::Sound,
            &add,
        );
        Ok(())
    })
}

pub fn withdraw(_app: &AppHandle, ids: Vec<i32>) -> Result<()> {
    autoreleasepool(|_| {
        let ids: Vec<_> = ids.iter().map(|id| NSString::from_str(&id.to_string())).collect();
        center()?.removeDeliveredNotificationsWithIdentifiers(&NSArray::from_retained_slice(&ids));
        Ok(())
    })
}

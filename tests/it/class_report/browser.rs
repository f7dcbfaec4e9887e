//! Headless Chromium, driven through its DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Project;

const FLAGS: [&str; 10] = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=1400,1000",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    sent: u64,
}

impl Browser {
    /// Starts `$CHROMIUM`, or else `chromium`, on one of the project's files.
    pub fn open(project: &Project, file: &str) -> Self {
        let mut child = Command::new("sh")
            .args(["-c", r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 >/dev/null 2>&1"#, "sh"])
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", project.path("browser").display()))
            // It will not start as root with its own sandbox on.
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, replies, session: None, sent: 0 };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser.call(
            "Page.navigate",
            json!({ "url": format!("file://{}", project.path(file).display()) }),
        );
        browser.eval("new Promise(done => document.readyState == 'complete' ? done() : addEventListener('load', done))");
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut message = json!({ "id": self.sent, "method": method, "params": params });
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        write!(self.child.stdin.as_mut().unwrap(), "{message}\0")
            .expect("chromium must be installed");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "chromium is not installed, or has died");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            assert!(
                reply["method"] != "Runtime.exceptionThrown" && reply["error"].is_null(),
                "{reply}"
            );
            if reply["id"] == self.sent {
                return reply["result"].take();
            }
        }
    }

    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let params =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// Asserts that the value of `expression` holds `text`.
    #[track_caller]
    pub fn shows(&mut self, expression: &str, text: &str) -> &mut Self {
        let value = self.eval(expression);
        assert!(value.as_str().unwrap().contains(text), "{text:?} is not in {value}");
        self
    }

    /// Clicks with the mouse where the element is, so that whatever covers it gets the click.
    #[track_caller]
    pub fn click(&mut self, selector: &str) -> &mut Self {
        let place = self.eval(&format!(
            "new Promise(requestAnimationFrame).then(() => {{
                const element = document.querySelector({selector:?});
                element.scrollIntoView({{ block: 'center' }});
                const {{ x, y, width, height }} = element.getBoundingClientRect();
                return [x + width / 2, y + height / 2];
            }})"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
        self
    }

    pub fn press(&mut self, key: &str) -> &mut Self {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
        self
    }

    /// Types into whatever has the focus.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.call("Input.insertText", json!({ "text": text }));
        self
    }
}

impl Drop for Browser {
    /// Chromium exits when its pipe closes.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

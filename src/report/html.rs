//! What the class report and the feedback pages share: their look, and their Content Security
//! Policy.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

pub const BASE_STYLE: &str = include_str!("base.css");

/// A Content Security Policy that allows exactly this style and this script, and fetches nothing.
pub fn policy(style: &str, script: Option<&str>) -> String {
    let source = |text: &str| format!("'sha256-{}'", STANDARD.encode(Sha256::digest(text)));
    format!(
        "default-src 'none'; style-src {}; script-src {}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        source(style),
        script.map_or("'none'".into(), source)
    )
}

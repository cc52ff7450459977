//! One file over HTTP, with the proxy and the certificate authorities that the environment names.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy};

use super::variable;
use crate::error::{Error, Result};
use crate::text;

/// How long a whole download may take.
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(900);
/// How often a busy server is asked again, and the longest that it may ask us to wait.
const RETRIES: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// A client for `url`, which gives up on a server that is silent for longer than `patience`.
pub(super) fn client(url: &str, patience: Duration) -> Result<Agent> {
    let uri: Uri = url.parse().unwrap_or_default();
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, which public, pinned files do not need")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let roots = match variable("SSL_CERT_FILE").map(|file| authorities(Path::new(&file))) {
        Some(Ok(roots)) => roots,
        Some(Err(error)) if uri.scheme_str() == Some("https") => return Err(error),
        _ => RootCerts::WebPki,
    };
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).root_certs(roots).build())
        .proxy(proxy(&uri)?)
        .http_status_as_error(false)
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_global(Some(LONGEST_DOWNLOAD))
        .user_agent(concat!("evocrowd/", env!("CARGO_PKG_VERSION")));
    Ok(config.build().new_agent())
}

fn authorities(file: &Path) -> Result<RootCerts> {
    let remedy = "set SSL_CERT_FILE to a PEM file of certificate authorities, or unset it";
    let pem = text::read_bytes(file).map_err(|error| error.remedy(remedy))?;
    let certificate = |item| if let PemItem::Certificate(certificate) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = parse_pem(&pem).map_while(Result::ok).filter_map(certificate).collect();
    if certificates.is_empty() {
        return Err(Error::input("it holds no certificate").in_file(file).remedy(remedy));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

/// As in curl, the variable of the address's scheme wins over `all_proxy`. In ureq it does not.
fn proxy(uri: &Uri) -> Result<Option<Proxy>> {
    // A proxy cannot reach a mirror on this machine.
    if matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        return Ok(None);
    }
    // This one knows `no_proxy`.
    let usual = Proxy::try_from_env();
    let names = [format!("{}_proxy", uri.scheme_str().unwrap_or("http")), "all_proxy".to_owned()];
    let mut names = names.iter().flat_map(|name| [name.clone(), name.to_uppercase()]);
    let Some((address, name)) = names.find_map(|name| Some((variable(&name)?, name))) else { return Ok(usual) };
    // The address is not shown, since it may hold a password.
    let named = Proxy::new(&address.to_string_lossy()).map_err(|_| {
        Error::input(format!("`{name}` is not the address of a proxy"))
            .remedy("write it as http://HOST:PORT or socks5h://HOST:PORT")
    })?;
    Ok(usual.filter(|usual| usual.uri() == named.uri() || usual.is_no_proxy(uri)).or(Some(named)))
}

/// The first `most_bytes` of the file, or why they did not come.
pub(super) fn get(client: &Agent, url: &str, most_bytes: usize) -> Result<Vec<u8>, String> {
    let mut retries = 0;
    loop {
        let response = client.get(url).call().map_err(|cause| explain(&cause))?;
        let status = response.status();
        if status.is_success() {
            let mut bytes = Vec::new();
            let read = response.into_body().into_reader().take(most_bytes as u64).read_to_end(&mut bytes);
            return read.map(|_| bytes).map_err(|cause| ureq::Error::from(cause).to_string());
        }
        let asked = response.headers().get("retry-after").and_then(|value| delay(value.to_str().ok()?));
        let is_busy =
            status == StatusCode::TOO_MANY_REQUESTS || (status == StatusCode::SERVICE_UNAVAILABLE && asked.is_some());
        if !is_busy || retries == RETRIES {
            return Err(format!("the server answers {status}"));
        }
        let wait = asked.unwrap_or(Duration::from_secs(1 << retries));
        if wait > LONGEST_WAIT {
            return Err(format!("the server answers {status}, and asks for a wait of {} s", wait.as_secs()));
        }
        tracing::info!("the server answers {status}; trying again in {:.0} s", wait.as_secs_f64());
        std::thread::sleep(wait);
        retries += 1;
    }
}

/// `Retry-After` is a number of seconds or a date.
fn delay(retry_after: &str) -> Option<Duration> {
    retry_after.trim().parse().map(Duration::from_secs).ok().or_else(|| {
        let date = DateTimeParser::new().parse_timestamp(retry_after).ok()?;
        Some(date.duration_since(Timestamp::now()).try_into().unwrap_or_default())
    })
}

fn explain(cause: &ureq::Error) -> String {
    match cause.to_string() {
        text if text.contains("UnknownIssuer") => format!("{text} (SSL_CERT_FILE can name the authorities to trust)"),
        text => text,
    }
}

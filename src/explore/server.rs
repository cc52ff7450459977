//! The explorer's three routes, for this machine's own browser alone.

use std::io::{Cursor, Read};
use std::net::{Ipv4Addr, TcpListener};

use serde_json::{Value, json};
use tiny_http::{Header, Method, Request, Response};

use super::{Choice, Explorer};
use crate::error::{Error, Result};

/// `tiny_http` reads a body of up to this size before it hands the request over, so a slow one holds nothing up.
const MAX_BODY: usize = 1024;
/// One can answer a change while another still works on a floor.
const WORKERS: usize = 3;

type Answer = Response<Cursor<Vec<u8>>>;

pub(crate) struct Server {
    http: tiny_http::Server,
    port: u16,
}

impl Server {
    /// Listens on the loopback address. Port 0 is any free one.
    pub(crate) fn bind(port: u16) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::failed(format!("cannot listen on port {port}: {cause}"))
                .remedy("give another --port, or 0 for any free one")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| failed(&cause))?;
        let port = listener.local_addr().map_err(|cause| failed(&cause))?.port();
        Ok(Self { http: tiny_http::Server::from_listener(listener, None).map_err(|cause| failed(&cause))?, port })
    }

    pub(crate) fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Answers until the process ends, or no more connections can be taken.
    pub(crate) fn serve(&self, explorer: &Explorer) -> Error {
        let page = explorer.page();
        let work = || {
            for request in self.http.incoming_requests() {
                self.handle(request, explorer, &page);
            }
            // The next worker must end too.
            self.http.unblock();
        };
        std::thread::scope(|scope| (0..WORKERS).for_each(|_| drop(scope.spawn(work))));
        Error::failed("the explorer can take no more connections").remedy("start it again")
    }

    fn handle(&self, mut request: Request, explorer: &Explorer, page: &str) {
        if request.body_length().is_some_and(|length| length > MAX_BODY) {
            // Dropping such a request makes `tiny_http` allocate all that it announces. The connection is left instead.
            std::mem::forget(request.upgrade("none", Response::empty(413)));
            return;
        }
        let answer = self.answer(&mut request, explorer, page);
        // A browser that has gone needs no answer.
        request.respond(answer).ok();
    }

    fn answer(&self, request: &mut Request, explorer: &Explorer, page: &str) -> Answer {
        let header = |name: &'static str| {
            request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.to_string())
        };
        // Another site can point its own name at this address, or post from the user's browser. Both show here.
        let Some(host) = header("Host").filter(|host| is_loopback(host)) else {
            return refusal(403, &format!("open {}", self.address()));
        };
        let origin = header("Origin");
        if origin.as_ref().is_some_and(|origin| *origin != format!("http://{host}")) {
            return refusal(403, "only the explorer's own page may ask");
        }
        let route = match (request.method(), request.url()) {
            (Method::Get | Method::Head, "/") => return answer(200, "text/html", page.to_owned()),
            (Method::Post, "/views") => Explorer::views,
            (Method::Post, "/summary") => Explorer::summary,
            _ => return refusal(404, "there is nothing here"),
        };
        if origin.is_none() {
            return refusal(403, "only the explorer's own page may ask");
        }
        let choice: Choice = match serde_json::from_reader(request.as_reader().take(MAX_BODY as u64)) {
            Ok(choice) => choice,
            Err(cause) => return refusal(400, &format!("these are not the explorer's settings: {cause}")),
        };
        // Settings that do not suit the tracks are an answer like any other, which the page shows.
        let value: Value = route(explorer, &choice).unwrap_or_else(|error| json!({ "error": error.to_string() }));
        answer(200, "application/json", value.to_string())
    }
}

/// Any port will do, since an SSH tunnel may change it.
fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")
}

fn refusal(status: u16, reason: &str) -> Answer {
    answer(status, "text/plain", format!("{reason}\n"))
}

fn answer(status: u16, kind: &str, body: String) -> Answer {
    let headers = [
        ("Content-Type", &*format!("{kind}; charset=utf-8")),
        ("X-Content-Type-Options", "nosniff"),
        ("Cache-Control", "no-store"),
        ("Content-Security-Policy", "frame-ancestors 'none'"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)
}

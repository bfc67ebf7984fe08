//! One URL that takes JSON by POST.

use std::fmt::{self, Display};
use std::time::Duration;

use ureq::Agent;
use ureq::http::{HeaderName, HeaderValue, Response, Uri};

const MAX_BODY_BYTES: u64 = 16 << 20;

pub struct Endpoint {
    agent: Agent,
    url: Uri,
    headers: Vec<(HeaderName, HeaderValue)>,
}

/// Why there is no answer. It never holds what the server sent.
pub enum Fault {
    Timeout,
    Status(u16),
    Transport(ureq::Error),
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Timeout => f.write_str("timed out"),
            Self::Status(status) => write!(f, "HTTP {status}"),
            Self::Transport(error) => write!(f, "request failed ({error})"),
        }
    }
}

impl From<ureq::Error> for Fault {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::Timeout,
            error => Self::Transport(error),
        }
    }
}

impl Endpoint {
    pub fn new(url: Uri, headers: Vec<(HeaderName, HeaderValue)>, timeout: Duration) -> Self {
        // This fails only when an earlier endpoint has installed it.
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let config = Agent::config_builder()
            .timeout_global(Some(timeout))
            // A redirect would carry cases and keys to an address that nobody named.
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("paritygate/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().into(), url, headers }
    }

    /// The URL without the parts that can hold a secret, for reports.
    pub fn name(&self) -> String {
        let authority = self.url.authority().map_or("", |authority| authority.as_str());
        let host = authority.rsplit('@').next().unwrap_or_default();
        format!("{}://{host}{}", self.url.scheme_str().unwrap_or_default(), self.url.path())
    }

    pub fn post(&self, json: &str) -> Result<Vec<u8>, Fault> {
        let response = self.exchange(json, self.agent.config().timeouts().global)?;
        if !response.status().is_success() {
            return Err(Fault::Status(response.status().as_u16()));
        }
        Ok(response.into_body())
    }

    /// The whole response, whatever its status.
    pub fn exchange(&self, json: &str, timeout: Option<Duration>) -> Result<Response<Vec<u8>>, Fault> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let (head, mut body) = request.config().timeout_global(timeout).build().send(json)?.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(MAX_BODY_BYTES).read_to_vec()?))
    }
}

pub fn parse_url(text: &str) -> Result<Uri, &'static str> {
    let url = text.parse::<Uri>().ok();
    url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")))
        .ok_or("give a whole URL that starts with http:// or https://")
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, up to a day")
}

//! Tells from a request's method and path what it asks of a provider.

use percent_encoding::percent_decode_str;

use super::protocol::Protocol;

/// Resources that hold no text of a model's for a customer.
const QUIET_RESOURCES: [&str; 18] = [
    "cachedContents",
    "containers",
    "embeddings",
    "fileSearchStores",
    "files",
    "fine_tuning",
    "images",
    "moderations",
    "operations",
    "organization",
    "organizations",
    "rerank",
    "skills",
    "tuningJobs",
    "upload",
    "uploads",
    "vector_stores",
    "videos",
];
/// These do hold it, whatever else the path names.
const REPLY_RESOURCES: [&str; 6] = ["batches", "completions", "messages", "realtime", "responses", "threads"];
/// Google's methods follow a colon.
const QUIET_METHODS: [&str; 10] = [
    "asyncBatchEmbedContent",
    "batchEmbedContents",
    "computeTokens",
    "countTokens",
    "download",
    "embedContent",
    "fetchPredictOperation",
    "importFile",
    "predictLongRunning",
    "uploadToFileSearchStore",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// It generates no text for a customer.
    Quiet,
    Checked(Protocol),
    /// It may generate such text, in a form that we cannot read.
    Uncheckable,
}

/// The path and query of a request.
pub(super) struct Target {
    segments: Vec<String>,
    asks_for_events: bool,
}

impl Target {
    pub(super) fn new(target: &str) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let decode = |segment| percent_decode_str(segment).decode_utf8_lossy().into_owned();
        Self {
            segments: segments(path).map(decode).collect(),
            asks_for_events: query
                .split('&')
                .any(|pair| matches!(pair, "alt=sse" | "$alt=sse" | "%24alt=sse")),
        }
    }

    pub(super) fn route(&self, method: &str) -> Route {
        let method = method.to_ascii_uppercase();
        let path: Vec<&str> = self.segments.iter().map(String::as_str).collect();
        let names = |resources: &[&str]| path.iter().any(|segment| resources.contains(segment));
        match (method.as_str(), path.as_slice()) {
            ("DELETE" | "HEAD" | "OPTIONS", _)
            | (_, [.., "messages", "count_tokens"] | [.., "responses", "input_tokens"])
            | (_, [.., "audio", "speech" | "transcriptions" | "translations"])
            | (_, [.., "oauth" | "oauth2" | "v2.0", "token"]) => Route::Quiet,
            ("POST", [.., "chat", "completions"]) => Route::Checked(Protocol::Chat),
            ("POST", [.., "responses"]) => Route::Checked(Protocol::Responses),
            ("POST", [.., "messages"]) if !names(&["threads"]) => Route::Checked(Protocol::Anthropic),
            _ if names(&REPLY_RESOURCES) => Route::Uncheckable,
            ("GET", _) if names(&["models", "tunedModels"]) => Route::Quiet,
            (_, [.., last]) if last.contains(':') => route_of_method(last, &path),
            _ if names(&QUIET_RESOURCES) => Route::Quiet,
            _ => Route::Uncheckable,
        }
    }

    /// Gemini streams by path, and the others by a field of the body.
    pub(super) fn is_streamed(&self) -> bool {
        self.segments.last().is_some_and(|last| last.ends_with(":streamGenerateContent"))
    }

    /// Without this, Gemini streams one JSON array.
    pub(super) fn asks_for_events(&self) -> bool {
        self.asks_for_events
    }

    /// Whether the path ends in the segments of `pattern`, in which `*` is any one segment.
    pub(super) fn ends_with(&self, pattern: &str) -> bool {
        let mut ours = self.segments.iter().rev();
        let mut wanted = segments(pattern).rev().peekable();
        wanted.peek().is_some()
            && wanted.all(|wanted| ours.next().is_some_and(|segment| wanted == "*" || wanted == segment))
    }

    /// The path alone, since a query can hold a key.
    pub(super) fn path(&self) -> String {
        self.segments.iter().flat_map(|segment| ["/", segment]).collect()
    }

    /// Gemini and Vertex name the model here.
    pub(super) fn model(&self) -> &str {
        self.segments.last().and_then(|last| last.rsplit_once(':')).map_or("", |(model, _)| model)
    }
}

fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn route_of_method(last: &str, path: &[&str]) -> Route {
    let (model, method) = last.rsplit_once(':').unwrap_or_default();
    match method {
        "generateContent" | "streamGenerateContent" => Route::Checked(Protocol::Gemini),
        "rawPredict" if model == "count-tokens" => Route::Quiet,
        "rawPredict" | "streamRawPredict" if path.contains(&"anthropic") => {
            Route::Checked(Protocol::Anthropic)
        }
        "rawPredict" | "streamRawPredict" if path.contains(&"mistralai") => Route::Checked(Protocol::Chat),
        "predict" if model.contains("embedding") || model.starts_with("imagen") => Route::Quiet,
        _ if QUIET_METHODS.contains(&method) => Route::Quiet,
        _ => Route::Uncheckable,
    }
}

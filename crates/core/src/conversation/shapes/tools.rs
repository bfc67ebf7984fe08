//! Tool calls and their results, as parts, as members of a message, and as items of their own.

use super::part::reasoning_lists;
use super::{Content, Message, Part, Role, first, first_string, has_only};
use crate::conversation::error::Problem;
use crate::conversation::patch::Path;
use crate::text::json::{Json, Object};

const ID_KEYS: [&str; 7] =
    ["tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "callId", "id"];
const NAME_KEYS: [&str; 3] = ["toolName", "tool_name", "name"];
const ARGUMENT_KEYS: [&str; 3] = ["arguments", "args", "input"];
const OUTPUT_KEYS: [&str; 4] = ["output", "result", "response", "content"];
const CALL_KEYS: [&str; 5] = ["function_call", "functionCall", "toolUse", "tool_call", "toolCall"];
const RESULT_KEYS: [&str; 5] =
    ["function_response", "functionResponse", "toolResult", "tool_response", "toolResponse"];
/// Items of the Responses API that are neither a turn nor a tool's work.
const QUIET_ITEMS: [&str; 8] = [
    "item_reference",
    "compaction",
    "compaction_trigger",
    "additional_tools",
    "mcp_list_tools",
    "mcp_approval_request",
    "mcp_approval_response",
    "remove",
];
/// Calls among those items that the application runs, so that the result is an item of its own.
const CLIENT_CALLS: [&str; 6] =
    ["function", "custom_tool", "computer", "local_shell", "shell", "apply_patch"];

/// The name of a result that is the customer's words under any policy. An adapter gives it to a
/// result that it knows came from the client.
pub(in crate::conversation) const CUSTOMER_TOOL: &str = "paritygate:customer";

pub(in crate::conversation) struct ToolCall<'a> {
    pub id: Option<String>,
    pub name: Option<String>,
    pub arguments: Option<Json<'a>>,
}

pub(in crate::conversation) struct ToolResult<'a> {
    pub id: Option<String>,
    pub name: Option<String>,
    pub output: Option<(Path, Json<'a>)>,
}

fn call<'a>(members: &Object<'a>) -> ToolCall<'a> {
    let function = first(members, &["function", "custom"]).and_then(|(_, function)| function.object());
    let function = function.as_ref().unwrap_or(members);
    ToolCall {
        id: first_string(members, &ID_KEYS),
        name: first_string(function, &NAME_KEYS),
        arguments: first(function, &ARGUMENT_KEYS).map(|(_, arguments)| arguments),
    }
}

fn result<'a>(members: &Object<'a>, path: &Path) -> ToolResult<'a> {
    ToolResult {
        id: first_string(members, &ID_KEYS),
        name: first_string(members, &NAME_KEYS),
        output: first(members, &OUTPUT_KEYS).map(|(key, output)| (path.join(key), output)),
    }
}

/// The reason that the customer gave for approving or refusing a call.
fn reason<'a>(members: &Object<'a>, path: &Path) -> Option<Content<'a>> {
    let output = Some((path.join("reason"), members.get("reason")?));
    Some(Content::Result(ToolResult { id: None, name: Some(CUSTOMER_TOOL.into()), output }))
}

fn reason_under<'a>(key: &'static str, members: &Object<'a>, path: &Path) -> Option<Content<'a>> {
    reason(&members.get(key)?.object()?, &path.join(key))
}

/// What a part holds, if it is tool traffic.
pub(super) fn read_part<'a>(part: &Object<'a>, kind: &str, path: &Path) -> Option<Vec<Content<'a>>> {
    if let Some((_, inner)) = first(part, &CALL_KEYS) {
        return Some(vec![Content::Call(call(&inner.object()?))]);
    }
    if let Some((key, inner)) = first(part, &RESULT_KEYS) {
        return Some(vec![Content::Result(result(&inner.object()?.unambiguous()?, &path.join(key)))]);
    }
    let spelt = kind.replace('-', "_");
    // The AI SDK's UI messages keep a call and its result in one part, named after the tool.
    if let Some(state) = part.string("state").filter(|_| kind.starts_with("tool-") || kind == "dynamic-tool")
    {
        let name = kind.strip_prefix("tool-").map(String::from).or_else(|| part.string("toolName"));
        let mut traffic = vec![Content::Call(ToolCall { name: name.clone(), ..call(part) })];
        traffic.extend(reason_under("approval", part, path));
        if matches!(state.as_str(), "output-available" | "output-error") {
            traffic.push(Content::Result(ToolResult { name, ..result(part, path) }));
        }
        Some(traffic)
    } else if is_denied(part) {
        Some(vec![reason_under("output", part, path).unwrap_or(Content::Inert)])
    } else if spelt.ends_with("tool_result") || spelt == "tool_error" {
        Some(vec![Content::Result(result(part, path))])
    } else if let Some(invocation) = part.get("toolInvocation") {
        let invocation = invocation.object()?.unambiguous()?;
        let returned = invocation.get("result").map(|_| result(&invocation, &path.join("toolInvocation")));
        Some([Content::Call(call(&invocation))].into_iter().chain(returned.map(Content::Result)).collect())
    } else if spelt.starts_with("tool_approval") {
        Some(vec![reason(part, path).unwrap_or(Content::Inert)])
    } else {
        let is_call = ["tool_use", "tool_call", "function_call"].iter().any(|end| spelt.ends_with(end));
        is_call.then(|| vec![Content::Call(call(part))])
    }
}

/// Whether it is the AI SDK's result for a call that the customer did not let run.
fn is_denied(part: &Object) -> bool {
    let kind = part.get("output").and_then(|output| output.object()?.string("type"));
    kind.as_deref() == Some("execution-denied")
}

/// The calls that a message lists beside its content.
pub(super) fn read_calls<'a>(members: &Object<'a>) -> impl Iterator<Item = Part<'a>> + use<'a> {
    let listed = first(members, &["tool_calls", "toolCalls"]).and_then(|(_, calls)| calls.array());
    let single = first(members, &["function_call", "functionCall"]).map(|(_, call)| call);
    let calls = listed.into_iter().flatten().chain(single).filter_map(Json::object);
    calls.map(|members| whole(Content::Call(call(&members))))
}

/// The results in a message with the role of a tool.
pub(super) fn read_results<'a>(members: &Object<'a>, body: &Path) -> Vec<Part<'a>> {
    let names_call = ID_KEYS.iter().chain(&NAME_KEYS).any(|key| *key != "id" && members.get(key).is_some());
    let listed = first(members, &["content", "parts"]).filter(|_| !names_call).and_then(|(key, parts)| {
        let read = |(index, part): (usize, Json<'a>)| {
            let part = part.object()?.unambiguous()?;
            read_part(&part, &part.string("type").unwrap_or_default(), &body.join(key).join(index))
        };
        parts.array()?.into_iter().enumerate().map(read).collect::<Option<Vec<_>>>()
    });
    match listed {
        Some(traffic) => traffic.into_iter().flatten().map(whole).collect(),
        None => vec![whole(Content::Result(result(members, body)))],
    }
}

/// An item of the Responses API that has no role.
pub(super) fn read_item<'a>(members: &Object<'a>) -> Result<Message<'a>, Problem> {
    let kind = members.string("type").unwrap_or_default();
    let item = |role, traffic: Vec<Content<'a>>| {
        Ok(Message { role, body: Path::default(), parts: traffic.into_iter().map(whole).collect() })
    };
    if kind == "reasoning" {
        let parts = reasoning_lists(members, &Path::default());
        Ok(Message { role: Role::Prelude, body: Path::default(), parts })
    } else if QUIET_ITEMS.contains(&kind.as_str()) || has_only(members, "id") {
        item(Role::Other, Vec::new())
    } else if ["_call_output", "_call_result", "tool_search_output"].iter().any(|end| kind.ends_with(end)) {
        item(Role::Other, vec![Content::Result(result(members, &Path::default()))])
    } else if let Some(tool) = kind.strip_suffix("_call") {
        let mut call = call(members);
        let name = call.name.get_or_insert_with(|| tool.to_owned()).clone();
        let returned = ToolResult { id: call.id.clone(), name: Some(name), output: None };
        let returned = (!CLIENT_CALLS.contains(&tool)).then_some(Content::Result(returned));
        item(Role::Assistant, [Content::Call(call)].into_iter().chain(returned).collect())
    } else {
        Err("has no role, and is not a known item of the Responses API or a LangChain message")
    }
}

fn whole(content: Content<'_>) -> Part<'_> {
    Part { path: Path::default(), is_listed: false, content }
}

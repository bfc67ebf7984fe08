use std::collections::BTreeMap;

use paritygate::{SignatureError, Signer, Verifier, request_scope};
use serde_json::{Value, json};

use crate::cases::{replay, text};

const SECRETS: [&str; 1] = ["whsec_c2l4dGVlbiBieXRlcyBvciBtb3JlIGhlcmU="];

#[test]
fn shared_cases() {
    replay("signing", |_, case| {
        let secrets: Vec<String> = serde_json::from_value(case["secrets"].clone()).unwrap();
        let result =
            if case["sign"].is_null() { verify(&secrets, case) } else { sign(&secrets, &case["sign"]) };
        result.unwrap_or_else(|error| json!({"error": error.code()}))
    });
}

fn sign(secrets: &[String], call: &Value) -> Result<Value, SignatureError> {
    let (body, timestamp) = (text(call, "body").as_bytes(), call["timestamp"].as_u64().unwrap());
    let headers = Signer::new(secrets)?.sign(body, text(call, "id"), timestamp, call["scope"].as_str())?;
    Ok(json!({"headers": BTreeMap::from(headers.pairs())}))
}

fn verify(secrets: &[String], case: &Value) -> Result<Value, SignatureError> {
    let verifier = Verifier::new(secrets)?.with_capacity(case["capacity"].as_u64().unwrap_or(10) as usize);
    let result = |call: &Value| {
        let headers = call["headers"].as_object().unwrap();
        let headers: Vec<_> =
            headers.iter().map(|(name, value)| (name.as_str(), value.as_str().unwrap())).collect();
        let (body, now) = (text(call, "body").as_bytes(), call["now"].as_u64().unwrap());
        verifier
            .verify(body, &headers, now, call["scope"].as_str())
            .map_or_else(|error| error.code(), |_| "ok")
    };
    Ok(json!({"results": case["verify"].as_array().unwrap().iter().map(result).collect::<Vec<_>>()}))
}

#[test]
fn of_racing_copies_of_a_call_one_is_accepted() {
    let headers = Signer::new(&SECRETS).unwrap().sign(b"\xff\0", "msg_1", 100, None).unwrap();
    let verifier = Verifier::new(&SECRETS).unwrap();
    let accepted = std::thread::scope(|scope| {
        let attempt = || verifier.verify(b"\xff\0", &headers.pairs(), 100, None).is_ok();
        [(); 8].map(|()| scope.spawn(attempt)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(accepted.iter().filter(|accepted| **accepted).count(), 1);
}

#[test]
fn the_two_step_form_leaves_replays_to_the_store() {
    let headers = Signer::new(&SECRETS).unwrap().sign(b"", "msg_1", 100, None).unwrap();
    let verifier = Verifier::new(&SECRETS).unwrap();
    let first = verifier.authenticate(b"", &headers.pairs(), 40, None).unwrap();
    let last = verifier.authenticate(b"", &headers.pairs(), 160, None).unwrap();
    assert_eq!(first.replay_key(), last.replay_key());
    assert!(40 + first.ttl_seconds() > 160);
    let settled =
        [Some(true), Some(false), None].map(|stored| Verifier::settle(stored).map_err(|error| error.code()));
    assert_eq!(settled, [Ok(()), Err("replayed"), Err("replay_store_unavailable")]);
}

#[test]
fn a_repeated_header_is_refused() {
    let headers = Signer::new(&SECRETS).unwrap().sign(b"", "msg_1", 100, None).unwrap();
    let repeated = [&headers.pairs()[..], &[("Webhook-Id", "msg_2")]].concat();
    let error = Verifier::new(&SECRETS).unwrap().verify(b"", &repeated, 100, None).unwrap_err();
    assert_eq!(error.code(), "malformed_header");
}

#[test]
fn a_scope_keeps_the_route_as_it_is_on_the_wire() {
    assert_eq!(request_scope("post", "/a%2Fb", "x=1&y=%20"), "POST /a%2Fb?x=1&y=%20");
    assert_eq!(request_scope("GET", "/a", ""), "GET /a");
}

#[test]
fn debug_output_holds_no_key() {
    assert_eq!(format!("{:?}", Signer::new(&SECRETS).unwrap()), "Signer { keys: [1 hidden] }");
}

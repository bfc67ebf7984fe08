use paritygate::{Decision, Gate, Reason, Release, SAFE_RESPONSE, Scrubber};

fn scrubber() -> Scrubber {
    Gate::new().scrubber(Release::Sentence, None)
}

#[test]
fn a_clean_reply_comes_out_whole_with_its_tail() {
    let mut reply = scrubber().scrub(["There is no egg", "plant left. ", "", "One latte"]);
    let pieces: Vec<String> = reply.by_ref().collect();
    assert_eq!(pieces.concat(), "There is no eggplant left. One latte");
    assert!(pieces.iter().all(|piece| !piece.is_empty()));
    assert_eq!(reply.verdict().decision(), Decision::NoMatch);
}

#[test]
fn a_cut_stops_reading_the_source() {
    let mut read = 0;
    let chunks = ["It is nut", "-free. "].into_iter().chain(["More words. "; 1000]).inspect(|_| read += 1);
    assert_eq!(scrubber().scrub(chunks).collect::<String>(), SAFE_RESPONSE);
    assert!(read < 10);
}

#[test]
fn an_error_ends_the_stream_and_flushes_nothing() {
    let mut reply = scrubber().try_scrub([Ok("It is peanut"), Err("dropped"), Ok(" butter.")]);
    assert_eq!(reply.by_ref().collect::<Vec<_>>(), [Err("dropped")]);
    assert_eq!(reply.verdict().reason(), Some(Reason::Aborted));
}

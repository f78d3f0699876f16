//! The gate's rulings on a small notebook.

use super::*;
use crate::notebook::matching::testing::{file_note, indexed, lesson, retracted};
use crate::repo::RepoPath;

const PAY: &str = "file_shop_pay_py";
const CART: &str = "file_shop_cart_py";

fn shop() -> NoteIndex {
    indexed(vec![
        file_note("shop/pay.py", &["Till.charge"], "A till retries twice."),
        file_note("shop/cart.py", &["merge_lines"], "Baskets live in Redis."),
        lesson("cents", "Refund amounts round down", "Gateways want cents."),
        lesson(
            "cookies",
            "Session cookies expire",
            "Change the test clock.",
        ),
        retracted(lesson("old", "Coupons stack", "See apply_coupon.")),
    ])
}

fn judged(prompt: &str, index: &NoteIndex, renames: &Renames) -> Vec<Judgement> {
    let grounds = Grounds {
        index,
        renames,
        background: &Background::default(),
        prior: &|_| 0.0,
    };
    judge(prompt, &grounds)
}

/// Compares the rulings on every note that shares anything with the prompt.
#[track_caller]
fn check(prompt: &str, expected: &[(&str, Ruling)]) {
    let index = shop();
    let mut rulings = Vec::new();
    for judgement in judged(prompt, &index, &Renames::new()) {
        rulings.push((index.card(judgement.note).id, judgement.ruling));
    }
    assert_eq!(rulings, expected);
}

#[track_caller]
fn check_passed(prompt: &str, expected: &[&str]) {
    let index = shop();
    let judgements = judged(prompt, &index, &Renames::new());
    let passed = judgements.iter().filter(|it| it.passes());
    let mut ids: Vec<&str> = passed.map(|it| index.card(it.note).id).collect();
    ids.sort_unstable();
    assert_eq!(ids, expected);
}

#[test]
fn a_path_names_its_note_however_it_is_written() {
    check("look at pay.py", &[(PAY, Ruling::Named)]);
    check_passed(r"C:\src\shop\pay.py broke", &[PAY]);
    check_passed("import shop.pay", &[PAY]);
    check_passed("look at vendor/pay.py", &[]);
}

#[test]
fn a_renamed_file_is_named_by_its_new_path() {
    let index = shop();
    let new = RepoPath::new("billing/pay.py").unwrap();
    let renames = Renames::from([("shop/pay.py".to_owned(), new)]);
    let prompt = "look at billing/pay.py";
    assert!(!judged(prompt, &index, &Renames::new())[0].passes());
    assert!(judged(prompt, &index, &renames)[0].passes());
}

#[test]
fn an_identifier_names_its_note_in_any_case_style() {
    check("why is mergeLines slow", &[(CART, Ruling::Named)]);
}

#[test]
fn an_ordinary_word_is_an_identifier_only_when_set_as_code() {
    check("charge", &[(PAY, Ruling::OneOrdinaryWord)]);
    check("`charge`", &[(PAY, Ruling::Named)]);
    check("charge()", &[(PAY, Ruling::Named)]);
    check("Till.charge", &[(PAY, Ruling::Named)]);
    check("battery.charge", &[(PAY, Ruling::OneOrdinaryWord)]);
}

#[test]
fn ordinary_words_pass_only_together() {
    check("refunds", &[("cents", Ruling::OneOrdinaryWord)]);
    check("refund amounts", &[("cents", Ruling::Corroborated)]);
}

#[test]
fn words_that_are_a_small_part_of_a_sentence_are_too_weak() {
    check(
        "paint the gateway purple, water the garden, feed the parrot and count cents",
        &[("cents", Ruling::TooWeak { needed: SURE })],
    );
}

#[test]
fn words_in_sentences_far_apart_do_not_add_up() {
    check_passed("Refunds. Amounts.", &["cents"]);
    check_passed("Refunds. Parrots. Amounts.", &[]);
}

#[test]
fn a_slip_of_the_finger_is_corrected() {
    check("sesion cookeis", &[("cookies", Ruling::Corroborated)]);
}

#[test]
fn steering_words_and_withdrawn_notes_match_nothing() {
    check("please change the test", &[]);
    check("apply_coupon makes coupons stack", &[]);
}

#[test]
fn a_weaker_match_is_outranked() {
    check(
        "refund amounts round down. The clock of the cookies",
        &[
            ("cents", Ruling::Corroborated),
            ("cookies", Ruling::Outranked),
        ],
    );
}

#[test]
fn only_a_short_prompt_gets_a_note_for_each_thing_that_it_names() {
    let prompt = "pay.py calls `merge_lines`";
    check_passed(prompt, &[CART, PAY]);
    check_passed(&format!("{prompt}\nAlpha\nBeta\nGamma"), &[PAY]);
}

#[test]
fn the_clues_say_what_matched() {
    let index = shop();
    let judgement = &judged("refund amounts", &index, &Renames::new())[0];
    let clues = &judgement.clues;
    assert_eq!(
        clues.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "word `refund` 1.00",
            "word `amounts` 1.00",
            "phrase `refund amounts` 0.40"
        ]
    );
    assert_eq!(judgement.matched_words(), "refund amounts ");
}

#[test]
fn an_empty_notebook_is_silent() {
    let index = NoteIndex::default();
    assert!(judged("fix pay.py", &index, &Renames::new()).is_empty());
}

//! Sentences that say in so many words that they are to last.

use crate::text;

/// Phrases are separated by commas, and `|` stands for the start or the end of a clause. One in an
/// unspaced script may stand anywhere.
const LASTING: &str = "from now on,from here on,going forward,moving forward,| in future,\
    | in the future,for future reference,for next time,| next time,| remember that,\
    | remember this,and remember,please remember,| remember |,| rule |,keep in mind,bear in mind,\
    as a rule,house rule,our convention,the convention is,by convention,our policy,ever again,\
    you must always,you must never,you should always,you should never,you to always,you to never,\
    dont ever,do not ever,i told you,ive told you,how many times,you keep,\
    a partir de ahora,de ahora en adelante,recuerda que,daqui pra frente,daqui para frente,\
    a partir de agora,lembre que,ab jetzt,ab sofort,in zukunft,künftig,merk dir,bei uns,désormais,\
    dorénavant,à partir de maintenant,à lavenir,retiens,chez nous,запомни,впредь,на будущее,\
    у нас принято,永远不要,永远别,以后,今后,从现在起,请记住,一律,今後,これからは,覚えておいて,\
    앞으로,기억해";
/// These last unless they are said to be for now.
const ORDERS: &str = "| dont use,| do not use,stop using,stop adding,we always,we never,| i prefer";
const FOR_NOW: &str = "for now,this time,this once,just once,today |,tonight,right now,\
    for the moment,in this pr,for this pr,for this change,this task,por ahora,por enquanto,пока";

pub fn is_said_to_last(sentence: &str) -> bool {
    let clauses = clauses_of(sentence);
    let has_order = clauses.split('|').any(is_standing_order) || has_any(&clauses, ORDERS);
    has_any(&clauses, LASTING) || (has_order && !has_any(&clauses, FOR_NOW))
}

pub fn is_for_now(sentence: &str) -> bool {
    has_any(&clauses_of(sentence), FOR_NOW)
}

fn has_any(clauses: &str, phrases: &str) -> bool {
    phrases.split(',').any(|phrase| {
        if phrase.contains(text::is_unspaced) {
            return clauses.contains(phrase);
        }
        clauses.contains(&format!(" {phrase} "))
    })
}

/// `never edit …`, but not `never mind` or `always returns null`.
fn is_standing_order(clause: &str) -> bool {
    let mut words = clause
        .split_whitespace()
        .skip_while(|it| text::is_listed(it, "and but also so please pls just"));
    let (Some(first), Some(verb)) = (words.next(), words.next()) else {
        return false;
    };
    let is_inflected =
        ["ed", "ing", "s"].iter().any(|it| verb.ends_with(it)) && !verb.ends_with("ss");
    let is_no_order = text::is_listed(verb, "mind seen heard been had knew thought saw got about");
    let is_verb = !text::is_stop_word(verb) || verb == "do" || verb == "ever";
    text::is_listed(first, "nunca siempre sempre всегда никогда")
        || (text::is_listed(first, "always never") && is_verb && !is_inflected && !is_no_order)
}

/// In lower case, with a blank around each word and a `|` around each clause.
fn clauses_of(sentence: &str) -> String {
    let plain = sentence.to_lowercase().replace(['\'', '’'], "");
    let mut clauses = " | ".to_owned();
    for clause in plain.split([',', ';', ':', '!', '—', '，', '、']) {
        for word in text::words(clause) {
            clauses += word;
            clauses.push(' ');
        }
        clauses += "| ";
    }
    clauses
}

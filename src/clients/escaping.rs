//! Our replies for a client that escapes angle brackets, in which our tags and here-documents would
//! arrive garbled.

const HERE_DOCUMENT: &str = "(with the lines up to END as a quoted here-document)";

/// For a client that wraps the text in an element of its own.
pub fn without_tags(text: &str) -> String {
    let inner: Vec<&str> = text
        .lines()
        .filter(|line| !line.starts_with("<coldstart-") && !line.starts_with("</coldstart-"))
        .collect();
    inner.join("\n").replace("<<'END'", HERE_DOCUMENT)
}

/// Square brackets take the place of our tags'. A note cannot pass for one of these either.
pub fn with_square_tags(text: &str) -> String {
    let mut text = text.replace("<<'END'", HERE_DOCUMENT);
    for start in ["coldstart-", "/coldstart-"] {
        let harmless = text.replace(&format!("[{start}"), &format!("[ {start}"));
        let opening = format!("<{start}");
        let mut pieces = harmless.split(&opening);
        text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += &format!("[{start}{}", piece.replacen('>', "]", 1));
        }
    }
    text
}

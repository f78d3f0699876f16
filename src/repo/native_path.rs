//! Reads a path as a client or a shell may spell it.

use std::path::PathBuf;

/// It may be a `file://` URL, `/c:/x`, or have backslashes. `C:\x` and `c:/x` come out alike.
pub fn native_path(spelled: &str) -> PathBuf {
    read(spelled, cfg!(windows)).into()
}

fn read(spelled: &str, is_windows: bool) -> String {
    let plain = match spelled.strip_prefix("file://") {
        Some(url) => path_in_url(url),
        None => spelled.replace('\\', "/"),
    };
    let unrooted = plain.trim_start_matches('/');
    // Git Bash writes `/c/x`.
    let may_lack_colon = is_windows && plain.len() == unrooted.len() + 1;
    let rest = match unrooted.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => &unrooted[2..],
        [drive, b'/', ..] if drive.is_ascii_alphabetic() && may_lack_colon => &unrooted[1..],
        _ => return plain,
    };
    format!("{}:{rest}", unrooted[..1].to_ascii_uppercase())
}

/// `url` follows the scheme, and may start with the host of a network share.
fn path_in_url(url: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    match decoded.split_once('/') {
        Some(("localhost", rest)) => format!("/{rest}"),
        Some((host, _)) if !host.is_empty() && !host.ends_with(':') => format!("//{decoded}"),
        _ => decoded.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn clients_spellings_of_one_path_agree() {
        for spelled in [
            r"C:\Jane Doe\é",
            "c:/Jane Doe/é",
            "/c:/Jane Doe/é",
            "/c/Jane Doe/é",
            "file:///c%3A/Jane%20Doe/%C3%A9",
        ] {
            assert_eq!(read(spelled, true), "C:/Jane Doe/é");
        }
        for spelled in [r"\\n\share\a", "file://n/share/a"] {
            assert_eq!(read(spelled, true), "//n/share/a");
        }
        assert_eq!(read("file://localhost/c/a%20b", false), "/c/a b");
        assert_eq!(read("c/a", true), "c/a");
    }
}

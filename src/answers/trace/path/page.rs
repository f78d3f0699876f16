//! The text page of a path, or of where the search for one stopped.

use std::fmt;

use super::{ALTERNATIVES_KEPT, FRONTIER_SHOWN, Frontier, Leg, Paths, Stop};
use crate::answers::trace::names::write_picks;
use crate::answers::trace::tracer::{SymbolPlace, position};
use crate::text::{count, list_some, one_line};

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for leg in &self.paths {
            leg.write(f, self.is_brief)?;
        }
        write_picks(f, &self.ends, self.is_brief)?;
        write!(f, "{}{}", self.notes, self.bodies)
    }
}

impl Leg {
    fn write(&self, f: &mut fmt::Formatter<'_>, is_brief: bool) -> fmt::Result {
        let from = one_line(&self.from);
        let to = one_line(&self.to);
        if let Some(stop) = &self.stopped {
            return stop.write(f, &from, &to);
        }
        if self.is_reversed {
            writeln!(f, "No path from `{to}` to `{from}`, but one the other way.")?;
        }
        writeln!(f, "{from} → {to}, {}:", count(self.hops.len() - 1, "call"))?;
        self.write_hops(f, is_brief)?;
        if is_brief {
            return self.write_names_of_alternatives(f);
        }
        self.write_alternatives(f)?;
        self.write_bypassed(f)
    }

    fn write_hops(&self, f: &mut fmt::Formatter<'_>, is_brief: bool) -> fmt::Result {
        for (number, hop) in (1..).zip(&self.hops) {
            let Some(link) = &hop.link else {
                writeln!(f, "{number}. {}", hop.place)?;
                continue;
            };
            let site = &link.site;
            writeln!(
                f,
                "   L{}: {}{}",
                site.line,
                site.text,
                link.mark(!is_brief)
            )?;
            let position = position(&hop.place.path, hop.place.first_line, &site.path);
            writeln!(f, "{number}. {} {position}", hop.place.shown_name())?;
        }
        Ok(())
    }

    fn write_names_of_alternatives(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.alternatives.iter().map(|hop| hop.place.shown_name());
        let names = list_some(names, FRONTIER_SHOWN);
        if !names.is_empty() {
            writeln!(f, "   or {names}")?;
        }
        Ok(())
    }

    fn write_alternatives(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for hop in &self.alternatives {
            let mark = hop.link.as_ref().map(|it| it.mark(false));
            writeln!(f, "   or {}{}", hop.place, mark.unwrap_or_default())?;
        }
        if self.further_alternatives > 0 {
            writeln!(f, "   or {} more", self.further_alternatives)?;
        }
        Ok(())
    }

    fn write_bypassed(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<String> = self.bypassed.iter().map(SymbolPlace::shown_name).collect();
        names.retain(|name| self.hops.iter().all(|hop| hop.place.name != *name));
        names.dedup();
        if !names.is_empty() {
            writeln!(
                f,
                "Other routes pass {}",
                list_some(names, ALTERNATIVES_KEPT)
            )?;
        }
        Ok(())
    }
}

impl Stop {
    fn write(&self, f: &mut fmt::Formatter<'_>, from: &str, to: &str) -> fmt::Result {
        let how = if self.gave_up {
            "within the search limit; name a symbol in between"
        } else {
            "in either direction"
        };
        writeln!(
            f,
            "No path from `{from}` to `{to}` {how}. \
             Reflection and other languages are not followed."
        )?;
        self.forward.write(f, "leads to")?;
        self.backward.write(f, "is reached from")?;
        for site in &self.unresolved {
            writeln!(
                f,
                "  Its name is called on an unknown type at {}:{} `{}`",
                site.path, site.line, site.text
            )?;
        }
        Ok(())
    }
}

impl Frontier {
    fn write(&self, f: &mut fmt::Formatter<'_>, verb: &str) -> fmt::Result {
        write!(f, "  {} {verb} ", self.of)?;
        if self.reached == 0 {
            return writeln!(f, "nothing in this repository");
        }
        if self.furthest.is_empty() {
            return writeln!(f, "{}, all tests or scripts", count(self.reached, "place"));
        }
        let reached = count(self.reached, "symbol");
        let furthest = list_some(
            self.furthest.iter().map(SymbolPlace::to_string),
            FRONTIER_SHOWN,
        );
        writeln!(f, "{reached}; the search stopped at {furthest}")
    }
}

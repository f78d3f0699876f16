// Snowball's English stemmer, which the binary takes from a crate. A browser test compares the two.

/** @type {Map<string, string>} */
const IRREGULAR = new Map([
  ...pairsIn("skis:ski skies:sky idly:idl gently:gentl ugly:ugli early:earli only:onli singly:singl"),
  ...pairsIn("sky:sky news:news howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes"),
]);
const DERIVING = pairsIn(`tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate
  ation:ate ator:ate alism:al aliti:al alli:al fulness:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble
  bli:ble ogist:og ogi:og fulli:ful lessli:less li:`);
const SIMPLIFYING = pairsIn("tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful: ness: ative:");
const RESIDUAL = /(al|[ae]nce|er|ic|[ai]ble|ant|ement|ment|ent|ism|ate|iti|ous|ive|ize|ion)$/;
const FIRST_SYLLABLE = /^(gener|commun|arsen|past|univers|later|emerg|organ|inter)|^.*?[aeiouy][^aeiouy]/;
const SHORT_ENDING = /(^[aeiouy][^aeiouy]|[^aeiouy][aeiouy][^aeiouywxY]|past)$/;

/**
 * @param {string} list Such as "from:to from:to".
 * @returns {[string, string][]} The longest first.
 */
function pairsIn(list) {
  const pairs = list.split(/\s+/).map((pair) => /** @type {[string, string]} */ (pair.split(":")));
  return pairs.sort((a, b) => b[0].length - a[0].length);
}

/**
 * @param {string} word
 * @returns {string}
 */
function singular(word) {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);
  return /[aeiouy].*[^us]s$/.test(word) ? word.slice(0, -1) : word;
}

/**
 * @param {string} word
 * @param {number} first Where its first syllable ends.
 * @returns {string} Without -ed or -ing.
 */
function uninflected(word, first) {
  const [, base, ending] = word.match(/^(.*?)(eed|ed|ing)(?:ly)?$/) ?? [];
  if (!ending || /^(inn|out|cann|herr|earr|even)ing$/.test(word)) return word;
  if (ending === "eed") return base.length >= first && !/^(proc|exc|succ)$/.test(base) ? `${base}ee` : word;
  if (/^[^aeiouy]ying$/.test(word)) return `${word[0]}ie`;
  if (!/[aeiouy]/.test(base)) return word;
  if (/(at|bl|iz)$/.test(base)) return `${base}e`;
  if (/([bdfgmnprt])\1$/.test(base)) return /^[aeo]..$/.test(base) ? base : base.slice(0, -1);
  return base.length === first && SHORT_ENDING.test(base) ? `${base}e` : base;
}

/**
 * @param {string} word
 * @param {[string, string][]} endings
 * @param {(base: string, ending: string) => boolean} isAllowed
 * @returns {string}
 */
function withEndingReplaced(word, endings, isAllowed) {
  const [ending, replacement] = endings.find(([it]) => word.endsWith(it)) ?? ["", ""];
  const base = word.slice(0, word.length - ending.length);
  return isAllowed(base, ending) ? base + replacement : word;
}

/**
 * @param {string} lowercase
 * @returns {string}
 */
export function stem(lowercase) {
  const irregular = IRREGULAR.get(lowercase);
  if (irregular || lowercase.length < 3) return irregular ?? lowercase;
  // A capital marks the y that is a consonant.
  let word = lowercase.replace(/(^|[aeiouy])y/g, "$1Y");
  const first = word.match(FIRST_SYLLABLE)?.[0].length ?? word.length;
  const second = first + (word.slice(first).match(/^.*?[aeiouy][^aeiouy]/)?.[0].length ?? word.length);
  word = uninflected(singular(word), first).replace(/(?<=.[^aeiouy])[yY]$/, "i");
  word = withEndingReplaced(word, DERIVING, (base, ending) => {
    if (ending === "li" && !/[cdeghkmnrt]$/.test(base)) return false;
    return base.length >= first && (ending !== "ogi" || base.endsWith("l"));
  });
  word = withEndingReplaced(word, SIMPLIFYING, (base, ending) => base.length >= (ending === "ative" ? second : first));
  const residual = word.match(RESIDUAL);
  if (residual?.index && residual.index >= second && !/[^st]ion$/.test(word)) word = word.slice(0, residual.index);
  const rest = word.slice(0, -1);
  const isSilent = rest.length >= second || (rest.length >= first && !SHORT_ENDING.test(rest));
  if ((word.endsWith("e") && isSilent) || (word.endsWith("ll") && rest.length >= second)) word = rest;
  return word.replaceAll("Y", "y");
}

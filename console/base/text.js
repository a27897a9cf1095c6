// Outside text stays text. Every string that reaches the page passes through here.

// The default-ignorable ones include variation selectors and Hangul fillers, in which code has been hidden.
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** @param {string} character */
function spellOut(character) {
  const code = character.codePointAt(0) ?? 0;
  const digits = code.toString(16);
  if (code <= 0xff) return `\\x${digits.padStart(2, "0")}`;
  return code <= 0xffff ? `\\u${digits.padStart(4, "0")}` : `\\u{${digits}}`;
}

/**
 * Spells out controls and direction overrides as the terminal does, and invisible characters too.
 * @param {string} text
 */
export const printable = (text) => text.replace(UNSEEN, spellOut);

/**
 * The same, but lines and tabs are kept.
 * @param {string} text
 */
export const printableLines = (text) =>
  text.replaceAll("\r\n", "\n").replace(UNSEEN, (c) => (c === "\n" || c === "\t" ? c : spellOut(c)));

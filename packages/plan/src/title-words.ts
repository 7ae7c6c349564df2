/** One word of a title or of what a player typed, in lower case and without accents. */
export interface Word {
  text: string;
  /** Its value in digits, when it is "3", "III" or "three". */
  number: string | null;
  /** The title or a subtitle starts here. */
  opens: boolean;
}

const ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split(" ");
const SPELLED = "one two three four five six seven eight nine ten".split(" ");
const NUMBERS = new Map([ROMAN, SPELLED].flatMap((list) => list.map((word, index) => [word, `${index + 1}`] as const)));

/** Letters that Unicode does not take apart into a plain letter and a mark. */
const PLAIN_LETTERS = new Map(Object.entries({ ø: "o", æ: "ae", œ: "oe", ß: "ss", ł: "l", đ: "d", ı: "i", þ: "th" }));

const UNSPACED = "\\u3040-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`);
const ASCII_TOKEN = /[a-z]+|\d+|:| - /g;
const ANY_TOKEN = new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+|\\d+|:| - `, "gu");
const NOT_ASCII = /[^ -~]/;

/** Chinese, Japanese and Korean titles need not have spaces between their words. */
export const isUnspaced = (text: string): boolean => HAS_UNSPACED.test(text);

const withoutAccents = (text: string): string =>
  text
    .replace(/[™®©℠’‘´]/g, "")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replace(/[øæœßłđıþ]/g, (letter) => PLAIN_LETTERS.get(letter) ?? letter);

export function wordsOf(title: string): Word[] {
  const plain = (NOT_ASCII.test(title) ? withoutAccents(title) : title.toLowerCase())
    // Apostrophes, (TM), the dots of S.T.A.L.K.E.R. and the comma of 40,000 do not divide words.
    .replace(/['`]|\((?:tm|r)\)|\.(?<=\b[a-z]\.)(?=[a-z]\b)|,(?<=\d,)(?=\d{3})/g, "")
    .replaceAll("&", " and ");
  const words: Word[] = [];
  let opens = true;
  for (const text of plain.match(NOT_ASCII.test(plain) ? ANY_TOKEN : ASCII_TOKEN) ?? []) {
    if (text === ":" || text === " - ") {
      opens = true;
      continue;
    }
    const number = text < ":" ? text : (NUMBERS.get(text) ?? null);
    words.push({ text, number, opens });
    opens = number !== null || (opens && text === "the");
  }
  return words;
}

/** One spelling for all the names that a case-folding drive, or Wine, takes for the same. */
export const foldCase = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toUpperCase()
    .toLowerCase();

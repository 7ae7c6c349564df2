export interface Tally {
  works: number;
  total: number;
}

/** Fisher's exact test, one-sided: how often chance alone would put `tried` at least this far ahead of `usual`. */
export function chanceOfLead(tried: Tally, usual: Tally): number {
  const total = tried.total + usual.total;
  const works = tried.works + usual.works;
  const logFactorials = new Float64Array(total + 1);
  for (let n = 2; n <= total; n++) logFactorials[n] = (logFactorials[n - 1] as number) + Math.log(n);
  const logChoose = (n: number, k: number): number =>
    (logFactorials[n] as number) - (logFactorials[k] as number) - (logFactorials[n - k] as number);
  let chance = 0;
  for (let k = tried.works; k <= Math.min(works, tried.total); k++) {
    chance += Math.exp(logChoose(tried.total, k) + logChoose(usual.total, works - k) - logChoose(total, works));
  }
  return Math.min(1, chance);
}

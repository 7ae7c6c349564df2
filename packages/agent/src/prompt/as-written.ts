/** Whether funfa fills the field in, so that the model neither sees nor writes it. */
export const isFilledIn = (kind: string, field: string): boolean =>
  field === "unchecked" || (field === "from" && kind !== "set_executable" && kind !== "copy_saves");

/** A step without the fields that funfa fills in. */
export const asWritten = <Written extends { kind?: unknown }>(step: Written): Written =>
  Object.fromEntries(Object.entries(step).filter(([field]) => !isFilledIn(String(step.kind), field))) as Written;
